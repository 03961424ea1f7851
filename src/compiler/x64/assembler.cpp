#include "compiler/x64/assembler.h"

#include "base/fatal.h"
#include "base/virtual_memory.h"

namespace ijen::x64 {
namespace {

// Site::pc_offset reaches no further, and the largest method needs half of it.
constexpr size_t kBufferSize = 16 * MiB;
constexpr size_t kKeptBufferSize = 64 * KiB;

Mutex lease_mutex;

}  // namespace

Assembler::Lease::Lease()
    : locked_(lease_mutex), assembler_(*[] {
        static auto* const only = new Assembler;
        return only;
      }()) {}

Assembler::Assembler() : CodeGenerator(kBufferSize, map_memory(kBufferSize)) {}

Label Assembler::new_label() {
  labels_.emplace_back();
  return static_cast<Label>(labels_.size() - 1);
}

void Assembler::bind(Label label) {
  LabelState& state = labels_[static_cast<uint32_t>(label)];
  state.position = static_cast<int32_t>(position());
  for (uint32_t end = state.last_use; end != 0;) {
    const auto previous = load_unaligned<uint32_t>(top_ + end - 4);
    store_unaligned(top_ + end - 4, position() - end);
    end = previous;
  }
}

Label Assembler::here() {
  const Label label = new_label();
  bind(label);
  return label;
}

void Assembler::emit_distance_to(Label label) {
  LabelState& state = labels_[static_cast<uint32_t>(label)];
  const uint32_t end = position() + 4;
  dd(state.position >= 0 ? state.position - end : std::exchange(state.last_use, end));
}

bool Assembler::emit_short_jump(uint8_t opcode, Label label) {
  const int32_t target = labels_[static_cast<uint32_t>(label)].position;
  const int32_t distance = target - static_cast<int32_t>(position() + 2);
  if (target < 0 || distance < INT8_MIN) return false;
  db(opcode);
  db(distance);
  return true;
}

void Assembler::jump(Label label) {
  if (emit_short_jump(0xeb, label)) return;
  db(0xe9);
  emit_distance_to(label);
}

void Assembler::jump_if(Condition condition, Label label) {
  if (emit_short_jump(0x70 | static_cast<uint8_t>(condition), label)) return;
  db(0x0f);
  db(0x80 | static_cast<uint8_t>(condition));
  emit_distance_to(label);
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
  dw(0x70 | static_cast<uint8_t>(condition));
  return Skip{position()};
}

void Assembler::land(Skip skip) {
  const auto end = static_cast<uint32_t>(skip);
  require(position() - end <= INT8_MAX, "a short jump is too long");
  top_[end - 1] = position() - end;
}

void Assembler::start_afresh() {
  if (position() > kKeptBufferSize) discard_memory(top_ + kKeptBufferSize, position() - kKeptBufferSize);
  resetSize();
  labels_.clear();
}

Code* Assembler::install(CodeParts parts) {
  if (const int error = Xbyak::GetError())
    fatal("cannot encode an instruction: {}", Xbyak::ConvertErrorToString(error));
  parts.instructions = {top_, position()};
  Code* code = Code::install(parts);
  start_afresh();
  return code;
}

const uint8_t* Assembler::install_stub(std::string_view name, CodeKind kind) {
  const Code* code = install({.kind = kind, .name = name, .instructions = {}});
  return code != nullptr ? code->start() : nullptr;
}

}  // namespace ijen::x64
