// The words of the IR's text, each list in the order of its enumeration.
#pragma once

#include <string_view>

namespace ijen::ir {

inline constexpr std::string_view kOpNames[] = {
#define IR_OP(id, effect) #id,
#include "optimizer/ir/ops.def"
#undef IR_OP
};
inline constexpr std::string_view kTypeNames[] = {"void", "int", "long", "float", "double", "ref", "proof", "vector"};
inline constexpr std::string_view kRelationNames[] = {
    "eq", "ne", "lt", "ge", "gt", "le", "below", "not_below", "above", "not_above", "subtype", "not_subtype"};
inline constexpr std::string_view kAddressingNames[] = {"field", "element", "pointer", "raw", "metadata", "thread"};

}  // namespace ijen::ir
