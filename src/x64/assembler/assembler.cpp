#include "x64/assembler/assembler.h"

#include "base/fatal.h"
#include "base/mutex.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen::x64 {
namespace {

// Site::pc_offset reaches no further, and the largest method needs half of it.
constexpr size_t kBufferSize = 16 * MiB;
constexpr size_t kKeptBufferSize = 64 * KiB;

Mutex<LockRank::Assembler> lease_mutex;

}  // namespace

Assembler::Lease::Lease()
    : locked_(lease_mutex), assembler_(*[] {
        static auto* const only = new Assembler;
        return only;
      }()) {}

Assembler::Assembler()
    : CodeGenerator(kBufferSize, allocate_or_exit("a compiler's buffer", [] { return map_memory(kBufferSize); })) {}

Label Assembler::new_label() {
  labels_.emplace_back();
  return static_cast<Label>(labels_.size() - 1);
}

Assembler::LabelState& Assembler::state_of(Label label) {
  LabelState& state = labels_[static_cast<uint32_t>(label)];
  return state.redirected ? state_of(*state.redirected) : state;
}

void Assembler::make_room_for_jump(uint32_t size, bool may_fuse) {
  constexpr uint32_t kChunk = 32;
  const uint32_t start = may_fuse && comparison_.second == position() ? comparison_.first : position();
  if (!keeps_jumps_within_chunks_ || start / kChunk == (position() + size) / kChunk) return;
  const std::vector<uint8_t> comparison(top_ + start, top_ + position());
  setSize(start);
  nop(kChunk - start % kChunk);
  if (!relocations_.empty() && relocations_.back().offset >= start) relocations_.back().offset += position() - start;
  db(comparison.data(), comparison.size());
}

void Assembler::bind_at(Label label, uint32_t position) {
  comparison_ = {};
  last_jump_end_ = 0;
  LabelState& state = labels_[static_cast<uint32_t>(label)];
  state.position = static_cast<int32_t>(position);
  for (uint32_t end = state.last_use; end != 0;) {
    const auto previous = load_unaligned<uint32_t>(top_ + end - 4);
    store_unaligned(top_ + end - 4, position - end);
    end = previous;
  }
}

void Assembler::redirect(Label label, Label target) {
  LabelState& wanted = state_of(target);
  labels_[static_cast<uint32_t>(label)].redirected = target;
  if (wanted.position >= 0) return bind_at(label, wanted.position);
  for (uint32_t end = labels_[static_cast<uint32_t>(label)].last_use; end != 0;) {
    const auto previous = load_unaligned<uint32_t>(top_ + end - 4);
    store_unaligned(top_ + end - 4, std::exchange(wanted.last_use, end));
    end = previous;
  }
}

Label Assembler::here() {
  const Label label = new_label();
  bind(label);
  return label;
}

void Assembler::emit_distance_to(Label label) {
  LabelState& state = state_of(label);
  const uint32_t end = position() + 4;
  dd(state.position >= 0 ? state.position - end : std::exchange(state.last_use, end));
}

bool Assembler::emit_short_jump(uint8_t opcode, Label label) {
  const int32_t target = state_of(label).position;
  const int32_t distance = target - static_cast<int32_t>(position() + 2);
  if (target < 0 || distance < INT8_MIN) return false;
  db(opcode);
  db(distance);
  return true;
}

void Assembler::jump(Label label) {
  make_room_for_jump(5);
  if (emit_short_jump(0xeb, label)) return;
  db(0xe9);
  emit_distance_to(label);
  last_jump_end_ = position();
}

bool Assembler::drop_jump_to(Label label) {
  LabelState& state = state_of(label);
  if (last_jump_end_ != position() || state.last_use != position() || state.position >= 0) return false;
  state.last_use = load_unaligned<uint32_t>(top_ + position() - 4);
  setSize(position() - 5);
  last_jump_end_ = 0;
  return true;
}

void Assembler::jump_if(Condition condition, Label label) {
  make_room_for_jump(6, true);
  if (emit_short_jump(0x70 | static_cast<uint8_t>(condition), label)) return;
  db(0x0f);
  db(0x80 | static_cast<uint8_t>(condition));
  emit_distance_to(label);
}

void Assembler::call_label(Label label) {
  db(0xe8);
  emit_distance_to(label);
}

void Assembler::set_if(Condition condition, const Xbyak::Reg8& to) {
  seto(to);
  top_[position() - 2] |= static_cast<uint8_t>(condition);
}

void Assembler::move_if(Condition condition, const Reg& to, const Operand& from) {
  uint8_t* start = top_ + position();
  cmovo(to, from);
  start[start[0] == 0x0f ? 1 : 2] |= static_cast<uint8_t>(condition);  // After any REX prefix.
}

void Assembler::load_address(const Reg64& to, Label label) {
  lea(to, ptr[rip]);
  setSize(position() - 4);
  emit_distance_to(label);
}

Skip Assembler::skip() {
  dw(0xeb);
  return Skip{position()};
}

Skip Assembler::skip_if(Condition condition) {
  make_room_for_jump(2, true);
  dw(0x70 | static_cast<uint8_t>(condition));
  return Skip{position()};
}

void Assembler::land(Skip skip) {
  const auto end = static_cast<uint32_t>(skip);
  comparison_ = {};
  last_jump_end_ = 0;
  require(position() - end <= INT8_MAX, "a short jump is too long");
  top_[end - 1] = position() - end;
}

void Assembler::start_afresh() {
  if (position() > kKeptBufferSize) discard_memory(top_ + kKeptBufferSize, position() - kKeptBufferSize);
  resetSize();
  labels_.clear();
  relocations_.clear();
  last_jump_end_ = 0;
  comparison_ = {};
}

Bytes Assembler::instructions() const {
  if (const int error = Xbyak::GetError())
    fatal("cannot encode an instruction: {}", Xbyak::ConvertErrorToString(error));
  return {top_, position()};
}

Code* Assembler::install(CodeParts parts) {
  parts.instructions = instructions();
  Code* code = Code::install(parts);
  start_afresh();
  return code;
}

const uint8_t* Assembler::install_stub(std::string_view name, CodeKind kind) {
  const Code* code = install({.kind = kind, .name = name, .instructions = {}});
  return code != nullptr ? code->start() : nullptr;
}

}  // namespace ijen::x64
