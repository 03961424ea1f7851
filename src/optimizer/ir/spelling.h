// The words of the IR's text, which the printer and the reader share.
#pragma once

#include <span>
#include <string_view>

#include "optimizer/ir/node.h"

namespace ijen::ir {

// Each list is in the order of its enumeration.
inline constexpr std::string_view kOpNames[] = {
#define IR_OP(id, effect) #id,
#include "optimizer/ir/ops.def"
#undef IR_OP
};
inline constexpr std::string_view kTypeNames[] = {"void", "int", "long", "float", "double", "ref", "proof", "vector"};
inline constexpr std::string_view kRelationNames[] = {
    "eq", "ne", "lt", "ge", "gt", "le", "below", "not_below", "above", "not_above", "subtype", "not_subtype"};
inline constexpr std::string_view kAddressingNames[] = {"field", "element", "pointer", "raw", "metadata", "thread"};
inline constexpr std::string_view kOrderNames[] = {"plain", "opaque", "acquire", "release", "seq_cst"};
inline constexpr std::string_view kReasonNames[] = {"expected",  "unlinked",  "unreached", "null",
                                                    "check",     "type",      "hoisted",   "range_hoisted",
                                                    "exception", "intrinsic", "long_loop", "context"};
static_assert(std::size(kReasonNames) == static_cast<size_t>(DeoptReason::Count));
// By the numbers in memory.h.
inline constexpr std::string_view kSpecialAliasNames[] = {"immutable", "anything", "unstable"};

inline bool has_address(const Node& node) { return node.is_load_or_store() || node.is_atomic_update(); }

// Such a node names its class right after the operation.
inline bool makes_object(const Node& node) {
  return node.is_allocation() || node.is(Op::Box) || node.is(Op::BoxVector) || node.is(Op::NewError);
}

// What the text calls the node's `value`.
inline std::string_view value_word(const Node& node) {
  if (node.is(Op::Parameter) || node.is(Op::OsrLocal)) return "slot";
  if (has_address(node)) return "offset";
  return node.is_test() ? "mask" : "value";
}

// The usual kinds of access have one word, such as `Point.x` or `int[]`, that stands for all of this.
struct Location {
  BasicType type;
  Addressing addressing;
  uint32_t alias;
  int64_t offset;

  static Location of_field(const Field& field) {
    return {field.type(), Addressing::Field, alias::of_field(field), field.offset};
  }
  static Location of_elements(BasicType type) {
    return {type, Addressing::Element, alias::of_elements(type), Array::data_offset(type)};
  }
  static Location of_class() { return {BasicType::Int, Addressing::Field, alias::kImmutable, Object::kClassOffset}; }
  static Location of_length() { return {BasicType::Int, Addressing::Field, alias::kImmutable, Array::kLengthOffset}; }
};

}  // namespace ijen::ir
