#include "classfile/bytecodes.h"

namespace ijen {
namespace {

// Both of these give 0 for a malformed instruction. `available` counts the bytes from `at` to the end of the code.
int64_t wide_length(const uint8_t* at, int64_t available) {
  if (available < 2 || at[1] >= kOpCount) return 0;
  const OperandFormat format = info(Op{at[1]}).format;
  if (format == OperandFormat::Increment) return 6;
  return format == OperandFormat::Local ? 4 : 0;
}

int64_t switch_length(const uint8_t* at, Bci bci, int64_t available) {
  const int64_t padding = 4 - (bci & 3);
  const auto word = [&](int64_t i) -> int64_t { return static_cast<int32_t>(load_big32(at + padding + 4 * i)); };
  if (Op{*at} == Op::tableswitch) {
    if (available < padding + 12 || word(1) > word(2)) return 0;
    return padding + 12 + 4 * (word(2) - word(1) + 1);
  }
  if (available < padding + 8 || word(1) < 0) return 0;
  return padding + 8 + 8 * word(1);
}

}  // namespace

int checked_instruction_length(Bytes code, Bci bci) {
  if (static_cast<size_t>(bci) >= code.size() || code[bci] >= kOpCount) return 0;
  const uint8_t* at = code.data() + bci;
  const int64_t available = static_cast<int64_t>(code.size()) - bci;
  int64_t length = info(Op{*at}).length;
  if (length == 0) length = Op{*at} == Op::wide ? wide_length(at, available) : switch_length(at, bci, available);
  return length <= available ? static_cast<int>(length) : 0;
}

}  // namespace ijen
