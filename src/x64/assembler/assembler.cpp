#include "x64/assembler/assembler.h"

#include "base/fatal.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace x64 {
namespace {

// Site::pc_offset reaches no further, and the largest method needs half of it.
constexpr size_t kBufferSize = 16 * MiB;
constexpr size_t kKeptBufferSize = 64 * KiB;

// The opcodes of what refers to a label. A conditional jump has its Condition in the low bits.
constexpr uint8_t kShortJump = 0xeb, kShortJumpIf = 0x70, kLongJump = 0xe9, kLongJumpIf = 0x80, kCall = 0xe8;
constexpr uint8_t kTwoByteOpcode = 0x0f;
constexpr uint32_t kShortJumpSize = 2, kLongJumpSize = 5, kLongJumpIfSize = 6;

}  // namespace

Assembler::Assembler()
    : CodeGenerator(kBufferSize, allocate_or_exit("a compiler's buffer", [] { return map_memory(kBufferSize); })) {}

Label Assembler::new_label() {
  labels_.emplace_back();
  return static_cast<Label>(labels_.size() - 1);
}

Label Assembler::new_near_label() {
  const Label label = new_label();
  labels_.back().is_near = true;
  return label;
}

void Assembler::make_room_for_jump(uint32_t size, bool may_fuse) {
  constexpr uint32_t kChunk = 32;
  const bool moves_comparison = may_fuse && comparison_.end == position() && comparison_.start != kept_in_place_;
  const uint32_t start = moves_comparison ? comparison_.start : position();
  if (!keeps_jumps_within_chunks_ || start / kChunk == (position() + size) / kChunk) return;
  const std::vector<uint8_t> comparison(top_ + start, top_ + position());
  setSize(start);
  nop(kChunk - start % kChunk);
  if (!relocations_.empty() && relocations_.back().offset >= start) relocations_.back().offset += position() - start;
  db(comparison.data(), comparison.size());
}

void Assembler::set_short_distance(uint32_t jump_end, uint32_t target) {
  require(target - jump_end <= INT8_MAX, "a short jump is too long");
  top_[jump_end - 1] = target - jump_end;
}

void Assembler::bind(Label label) {
  note_jump_target();
  LabelState& state = state_of(label);
  state.position = static_cast<int32_t>(position());
  for (uint32_t end = state.last_use; end != 0;) {
    if (state.is_near) {
      const uint8_t to_previous = top_[end - 1];
      set_short_distance(end, position());
      end = to_previous != 0 ? end - to_previous : 0;
    } else {
      const auto previous = load_unaligned<uint32_t>(top_ + end - 4);
      store_unaligned(top_ + end - 4, position() - end);
      end = previous;
    }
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
  if (state.is_bound()) return dd(state.position - end);
  dd(state.last_use);
  state.last_use = end;
}

bool Assembler::is_in_short_reach(Label label) {
  const LabelState& state = state_of(label);
  if (!state.is_bound()) return state.is_near;
  return state.position - static_cast<int32_t>(position() + kShortJumpSize) >= INT8_MIN;
}

void Assembler::emit_short_distance_to(Label label) {
  LabelState& state = state_of(label);
  const uint32_t end = position() + 1;
  if (state.is_bound()) return db(state.position - static_cast<int32_t>(end));
  const uint32_t to_previous = state.last_use != 0 ? end - state.last_use : 0;
  require(to_previous <= INT8_MAX, "a short jump is too long");
  db(static_cast<int>(to_previous));
  state.last_use = end;
}

void Assembler::jump(Label label) {
  make_room_for_jump(kLongJumpSize);
  if (is_in_short_reach(label)) {
    db(kShortJump);
    return emit_short_distance_to(label);
  }
  db(kLongJump);
  emit_distance_to(label);
}

void Assembler::jump_if(Condition condition, Label label) {
  make_room_for_jump(kLongJumpIfSize, true);
  if (is_in_short_reach(label)) {
    db(kShortJumpIf | static_cast<uint8_t>(condition));
    return emit_short_distance_to(label);
  }
  db(kTwoByteOpcode);
  db(kLongJumpIf | static_cast<uint8_t>(condition));
  emit_distance_to(label);
}

void Assembler::call_label(Label label) {
  db(kCall);
  emit_distance_to(label);
}

void Assembler::emit_with_base(uint8_t opcode, bool is_wide, int reg, int base, int32_t offset) {
  // The REX prefix has the width, and the fourth bit of each register's number.
  constexpr int kRex = 0x40;
  const int rex_bits = (is_wide ? 8 : 0) | (reg >> 3) << 2 | base >> 3;
  if (rex_bits != 0) db(kRex | rex_bits);
  db(opcode);

  // The ModR/M byte has the size of the offset, and the other three bits. Those of rbp always need an offset, and those
  // of rsp mean that a SIB byte follows.
  constexpr int kNoOffset = 0x00, kShortOffset = 0x40, kLongOffset = 0x80, kOnlyBaseInSib = 0x24;
  const int low_base = base & 7;
  int mode = offset == static_cast<int8_t>(offset) ? kShortOffset : kLongOffset;
  if (offset == 0 && low_base != Operand::RBP) mode = kNoOffset;
  db(mode | (reg & 7) << 3 | low_base);
  if (low_base == Operand::RSP) db(kOnlyBaseInSib);
  if (mode == kShortOffset) db(offset);
  if (mode == kLongOffset) dd(offset);
}

RegExp Assembler::start_of(const Reg& reference, const Reg& temporary) {
  constexpr int kLargestScale = kLeastObjectAlignment;
  if (!has_wide_references()) return reference.cvt64() * kLargestScale;
  lea(temporary.cvt64(), ptr[reference.cvt64() * static_cast<int>(object_alignment() / kLargestScale)]);
  return temporary.cvt64() * kLargestScale;
}

void Assembler::call_stub(Stub stub) {
  constexpr uint8_t kIndirect = 0xff, kIndirectCall = 2;  // The second goes in the place of a register.
  emit_with_base(kIndirect, false, kIndirectCall, kThread.getIdx(), offset_of(stub));
}

// Xbyak has a function for each condition. This and move_if() write the one whose code is 0, and add the wanted code.
void Assembler::set_if(Condition condition, const Xbyak::Reg8& to) {
  seto(to);
  top_[position() - 2] |= static_cast<uint8_t>(condition);
}

void Assembler::move_if(Condition condition, const Reg& to, const Operand& from) {
  uint8_t* start = top_ + position();
  cmovo(to, from);
  const bool has_prefix = start[0] != kTwoByteOpcode;
  start[has_prefix ? 2 : 1] |= static_cast<uint8_t>(condition);
}

void Assembler::load_address(const Reg64& to, Label label) {
  lea(to, ptr[rip]);
  setSize(position() - 4);
  emit_distance_to(label);
}

Skip Assembler::skip() {
  db(kShortJump);
  db(0);
  return Skip{position()};
}

Skip Assembler::skip_if(Condition condition) {
  make_room_for_jump(kShortJumpSize, true);
  db(kShortJumpIf | static_cast<uint8_t>(condition));
  db(0);
  return Skip{position()};
}

void Assembler::land(Skip skip) {
  note_jump_target();
  set_short_distance(static_cast<uint32_t>(skip), position());
}

}  // namespace x64

CodeBuffer::Owner CodeBuffer::create() { return Owner(new x64::Assembler); }

void CodeBuffer::Destroy::operator()(CodeBuffer* buffer) const {
  const x64::Assembler* as = &x64::Assembler::of(*buffer);
  auto* memory = const_cast<uint8_t*>(as->getCode());
  delete as;
  unmap_memory(memory, x64::kBufferSize);
}

Bytes CodeBuffer::instructions() const {
  if (const int error = Xbyak::GetError())
    fatal("cannot encode an instruction: {}", Xbyak::ConvertErrorToString(error));
  const auto& as = static_cast<const x64::Assembler&>(*this);
  return {as.getCode(), as.position()};
}

void CodeBuffer::start_afresh() {
  x64::Assembler& as = x64::Assembler::of(*this);
  if (as.position() > x64::kKeptBufferSize)
    discard_memory(as.top_ + x64::kKeptBufferSize, as.position() - x64::kKeptBufferSize);
  as.resetSize();
  as.labels_.clear();
  as.note_jump_target();
  as.kept_in_place_ = 0;
  relocations_.clear();
}

}  // namespace ijen
