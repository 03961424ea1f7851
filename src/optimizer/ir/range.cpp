#include "optimizer/ir/range.h"

#include <algorithm>
#include <bit>

namespace ijen::ir {
namespace {

// In all of these, `any` is the whole range of the node's type.

Range range_of_sum(Range a, Range b, Range any) {
  Range sum{};
  const bool overflows =
      __builtin_add_overflow(a.least, b.least, &sum.least) || __builtin_add_overflow(a.most, b.most, &sum.most);
  return overflows || !sum.lies_within(any) ? any : sum;
}

Range range_of_negation(Range a, Range any) { return a.least == any.least ? any : Range{-a.most, -a.least}; }

Range range_of_product(Range a, Range b, Range any) {
  Range all{any.most, any.least};  // Empty.
  for (const int64_t x : {a.least, a.most}) {
    for (const int64_t y : {b.least, b.most}) {
      int64_t product = 0;
      if (__builtin_mul_overflow(x, y, &product)) return any;
      all = hull_of(all, {product, product});
    }
  }
  return all.lies_within(any) ? all : any;
}

Range range_of_left_shift(const Node& shift, int depth, Range any) {
  if (!shift[1]->is_constant() || !range_of(shift[1]).lies_within({0, bits_in(shift.type) - 2})) return any;
  const int64_t factor = int64_t{1} << shift[1]->value;
  return range_of_product(range_of(shift[0], depth - 1), {factor, factor}, any);
}

// Or and Xor set no bit above the highest one of their operands.
Range range_of_or(Range a, Range b, Range any) {
  if (a.least < 0 || b.least < 0) return any;
  return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width<uint64_t>(a.most | b.most)) - 1)};
}

// An operand that is not negative clears the sign, and bounds the result.
Range range_of_and(Range a, Range b, Range any) {
  if (a.least < 0 && b.least < 0) return any;
  const int64_t bound_by_a = a.least < 0 ? any.most : a.most;
  const int64_t bound_by_b = b.least < 0 ? any.most : b.most;
  return {0, std::min(bound_by_a, bound_by_b)};
}

Range range_of_right_shift(const Node& shift, int depth, Range any) {
  if (!shift[1]->is_constant()) return any;
  const int64_t count = shift[1]->value & (bits_in(shift.type) - 1);
  const bool is_unsigned = shift.is(Op::Ushr);
  if (is_unsigned && count == 0) return any;
  const Range shifted = range_of(shift[0], depth - 1);
  if (is_unsigned && shifted.least < 0) return {0, any.most >> (count - 1)};
  return {shifted.least >> count, shifted.most >> count};
}

Range range_of_phi(const Node& phi, int depth, Range any) {
  constexpr size_t kMostInputs = 4;
  // While the graph is being built, a loop's phi lacks its second input.
  if (phi.inputs.size() < 2 || phi.inputs.size() > kMostInputs) return any;
  Range all{any.most, any.least};  // Empty.
  for (const Node* input : phi.inputs) {
    const Range one = range_of(input, depth - 1);
    if (any.lies_within(one)) return any;
    all = hull_of(all, one);
  }
  return all;
}

}  // namespace

Range range_of(BasicType type) {
  switch (type) {
    case BasicType::Boolean: return {0, UINT8_MAX};
    case BasicType::Byte: return {INT8_MIN, INT8_MAX};
    case BasicType::Char: return {0, UINT16_MAX};
    case BasicType::Short: return {INT16_MIN, INT16_MAX};
    case BasicType::Long: return {INT64_MIN, INT64_MAX};
    default: return {INT32_MIN, INT32_MAX};
  }
}

Range range_of(const Node* node, int depth) {
  const Range any = range_of(node->type);
  if (node->is_constant()) return {node->value, node->value};
  if (node->is_length_load()) return {0, Array::kMaxLength};
  if (node->is(Op::Load) || node->is(Op::Narrow)) return range_of(node->memory_type);
  if (node->is_never_negative) return {0, any.most};
  if (depth == 0) return any;

  auto input = [&](size_t index) { return range_of(node->input(index), depth - 1); };
  switch (node->op) {
    case Op::Add: return range_of_sum(input(0), input(1), any);
    case Op::Sub: return range_of_sum(input(0), range_of_negation(input(1), any), any);
    case Op::Neg: return range_of_negation(input(0), any);
    case Op::Mul: return range_of_product(input(0), input(1), any);
    case Op::Shl: return range_of_left_shift(*node, depth, any);
    case Op::Or:
    case Op::Xor: return range_of_or(input(0), input(1), any);
    case Op::And: return range_of_and(input(0), input(1), any);
    case Op::Shr:
    case Op::Ushr: return range_of_right_shift(*node, depth, any);
    case Op::Min:
    case Op::Max: {
      const Range a = input(0);
      const Range b = input(1);
      if (node->is(Op::Min)) return {std::min(a.least, b.least), std::min(a.most, b.most)};
      return {std::max(a.least, b.least), std::max(a.most, b.most)};
    }
    case Op::Convert: {
      if (is_floating(node->input(0)->type)) return any;
      const Range converted = input(0);
      return converted.lies_within(any) ? converted : any;
    }
    case Op::Compare: return {-1, 1};
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, 64};
    case Op::Select: return hull_of(input(2), input(3));
    case Op::Phi: return range_of_phi(*node, depth, any);
    default: return any;
  }
}

}  // namespace ijen::ir
