#include "optimizer/ir/simplify.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "optimizer/ir/evaluate.h"
#include "optimizer/ir/lanes.h"
#include "optimizer/ir/range.h"

namespace ijen::ir {
namespace {

// Java's integers wrap around, which in C++ only unsigned ones do. Graph::constant() cuts an Int down to 32 bits.
constexpr int64_t wrapping_sum(uint64_t a, uint64_t b) { return static_cast<int64_t>(a + b); }
constexpr int64_t wrapping_negation(uint64_t a) { return static_cast<int64_t>(-a); }

constexpr bool is_positive_power_of_two(int64_t value) { return value > 0 && std::has_single_bit<uint64_t>(value); }

// Nothing for an operation that is not folded, or one that would throw.
std::optional<int64_t> fold_integers(Op op, Type type, int64_t a, int64_t b) {
  if ((op == Op::Div || op == Op::Rem) && b == 0) return std::nullopt;
  const uint64_t unsigned_a = is_wide(type) ? static_cast<uint64_t>(a) : static_cast<uint32_t>(a);
  const int count = static_cast<int>(b & (bits_in(type) - 1));
  switch (op) {
    case Op::Add: return wrapping_sum(a, b);
    case Op::Sub: return wrapping_sum(a, wrapping_negation(b));
    case Op::Mul: return unsigned_a * static_cast<uint64_t>(b);
    // The least long divided by -1 would trap.
    case Op::Div: return b == -1 ? wrapping_negation(a) : a / b;
    case Op::Rem: return b == -1 ? 0 : a % b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return unsigned_a << count;
    case Op::Shr: return a >> count;
    case Op::Ushr: return unsigned_a >> count;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    default: return std::nullopt;
  }
}

int64_t fold_narrow(BasicType type, int64_t value) {
  switch (type) {
    case BasicType::Byte: return static_cast<int8_t>(value);
    case BasicType::Char: return static_cast<uint16_t>(value);
    default: return static_cast<int16_t>(value);
  }
}

// Each rule gives the simpler value, or `node_` if it has none.
class Simplifier {
 public:
  Simplifier(Graph& graph, Node* node, AddNode add) : graph_(graph), node_(node), type_(node->type), add_(add) {}

  Node* run() {
    if (node_->is(Op::UnboxVector) && input(0)->is(Op::BoxVector) && input(0)->holder == node_->holder) {
      Node* vector = input(0)->input(0);
      return shape_of(vector) == shape_of(node_) ? vector : node_;
    }
    if (node_->lanes != 0) return node_;
    if (node_->is(Op::Select)) return select();
    if (node_->is(Op::Cast) || node_->is(Op::Both) || node_->is(Op::Compare)) return node_;
    if (node_->inputs.size() == 1) return unary(input(0));
    if (is_floating(type_)) return node_->is(Op::Div) ? floating_quotient(input(0), input(1)) : node_;

    if (is_commutative(node_->op) && input(0)->is_constant()) std::swap(node_->inputs[0], node_->inputs[1]);
    Node* a = input(0);
    Node* b = input(1);
    if (!b->is_constant()) return of_variables(a, b);
    if (a->is_constant()) {
      if (const std::optional<int64_t> folded = fold_integers(node_->op, type_, a->value, b->value))
        return number(*folded);
    }
    return with_constant(a, b->value);
  }

 private:
  Node* input(size_t index) const { return node_->input(index); }
  Node* number(int64_t value) { return graph_.constant(type_, value); }
  Node* make(Op op, Node* a, Node* b) { return add_(graph_.make(op, a->type, {a, b})); }
  Node* shift(Op op, Node* a, int count) { return make(op, a, graph_.int_constant(count)); }
  Node* convert(Type type, Node* a) { return add_(graph_.make(Op::Convert, type, {a})); }

  Node* select() {
    normalize(graph_, node_->test, node_->inputs[0], node_->inputs[1]);
    if (input(2) == input(3)) return input(2);
    const std::optional<bool> holds = evaluate(node_->test, input(0), input(1));
    if (!holds.has_value()) return node_;
    return *holds ? input(2) : input(3);
  }

  Node* unary(Node* a) {
    switch (node_->op) {
      case Op::Neg: return a->is_constant() && !is_floating(type_) ? number(wrapping_negation(a->value)) : node_;
      case Op::Reinterpret:
        if (a->is(Op::Reinterpret)) return a->input(0);
        return a->is_constant() ? number(a->value) : node_;
      case Op::Narrow: return narrowing(a);
      case Op::Convert: return conversion(a);
      default: return node_;
    }
  }

  Node* narrowing(Node* a) {
    if (a->is_constant()) return number(fold_narrow(node_->memory_type, a->value));
    return range_of(a).lies_within(range_of(node_->memory_type)) ? a : node_;
  }

  Node* conversion(Node* a) {
    const bool undoes_widening =
        type_ == Type::Int && a->type == Type::Long && a->is(Op::Convert) && a->input(0)->type == Type::Int;
    if (undoes_widening) return a->input(0);
    if (!a->is_constant() || is_floating(a->type)) return node_;
    // Going to a float by way of a double would round twice.
    if (type_ == Type::Float) return graph_.floating_constant(type_, static_cast<float>(a->value));
    if (type_ == Type::Double) return graph_.floating_constant(type_, static_cast<double>(a->value));
    return number(a->value);
  }

  Node* of_variables(Node* a, Node* b) {
    switch (node_->op) {
      case Op::Sub: return difference(a, b);
      case Op::Xor: return a == b ? number(0) : node_;
      case Op::Or: return a == b ? a : rotation(a, b);
      case Op::And:
      case Op::Min:
      case Op::Max: return a == b ? a : node_;
      default: return node_;
    }
  }

  // (x + y) - y is x.
  Node* difference(Node* a, Node* b) {
    if (a == b) return number(0);
    if (a->is(Op::Add) && a->input(0) == b) return a->input(1);
    if (a->is(Op::Add) && a->input(1) == b) return a->input(0);
    return node_;
  }

  // x << 3 | x >>> 29 rotates an int by 3.
  Node* rotation(Node* left, Node* right) {
    if (left->is(Op::Ushr)) std::swap(left, right);
    if (!left->is_with_constant(Op::Shl) || !right->is_with_constant(Op::Ushr)) return node_;
    if (left->input(0) != right->input(0)) return node_;
    if (left->input(1)->value + right->input(1)->value != bits_in(type_)) return node_;
    return make(Op::RotateLeft, left->input(0), left->input(1));
  }

  Node* with_constant(Node* a, int64_t b) {
    switch (node_->op) {
      case Op::Add: return sum(a, b);
      case Op::Sub: return make(Op::Add, a, number(wrapping_negation(b)));
      case Op::Mul: return product(a, b);
      case Op::Div: return b > 0 ? quotient(a, b) : node_;
      case Op::Rem: return b > 0 ? remainder(a, b) : node_;
      case Op::And: return masked(a, b);
      case Op::Or:
      case Op::Xor: return b == 0 ? a : node_;
      case Op::Shl:
      case Op::Shr:
      case Op::Ushr: return shifted(a, b);
      default: return node_;
    }
  }

  Node* sum(Node* a, int64_t addend) {
    if (a->is_with_constant(Op::Add))
      return make(Op::Add, a->input(0), number(wrapping_sum(a->input(1)->value, addend)));
    return addend == 0 ? a : node_;
  }

  Node* product(Node* a, int64_t factor) {
    if (factor == 0) return number(0);
    return is_positive_power_of_two(factor) ? shift(Op::Shl, a, std::countr_zero<uint64_t>(factor)) : node_;
  }

  Node* masked(Node* a, int64_t mask) {
    if (a->is_with_constant(Op::And)) return make(Op::And, a->input(0), number(a->input(1)->value & mask));
    if (a->is_with_constant(Op::Or) && (a->input(1)->value & mask) == 0)
      return make(Op::And, a->input(0), number(mask));
    if (mask == 0) return number(0);
    const bool has_all_low_bits = mask > 0 && std::has_single_bit(static_cast<uint64_t>(mask) + 1);
    const bool changes_nothing = mask == -1 || (has_all_low_bits && range_of(a).lies_within({0, mask}));
    return changes_nothing ? a : node_;
  }

  Node* shifted(Node* a, int64_t count) {
    const auto effective_count = static_cast<int32_t>(count & (bits_in(type_) - 1));
    node_->inputs[1] = graph_.int_constant(effective_count);
    return effective_count == 0 ? a : node_;
  }

  // The reciprocal of a power of two is exact, so multiplying by it gives the same result.
  Node* floating_quotient(Node* a, const Node* divisor) {
    constexpr int kLargestExponent = 100;  // Well within the range of a float.
    if (!divisor->is_constant()) return node_;
    int exponent = 0;
    const double fraction = std::frexp(floating_value(divisor), &exponent);
    if (std::fabs(fraction) != 0.5 || std::abs(exponent) > kLargestExponent) return node_;
    return make(Op::Mul, a, graph_.floating_constant(type_, 1 / floating_value(divisor)));
  }

  // The divisor is positive, here and below.
  Node* remainder(Node* a, int64_t divisor) {
    if (is_positive_power_of_two(divisor) && !may_be_negative(a)) return make(Op::And, a, number(divisor - 1));
    return make(Op::Sub, a, make(Op::Mul, quotient(a, divisor), number(divisor)));
  }

  // Java rounds a quotient toward zero, but a shift rounds down. So a negative dividend needs a correction.
  Node* quotient(Node* a, int64_t divisor) {
    if (divisor == 1) return a;
    const int bits = bits_in(type_);
    const int log = std::bit_width<uint64_t>(divisor - 1);  // Rounded up.
    const bool needs_correction = may_be_negative(a);
    auto minus_one_if_negative = [&] { return shift(Op::Shr, a, bits - 1); };
    if (is_positive_power_of_two(divisor)) {
      if (!needs_correction) return shift(Op::Shr, a, log);
      Node* bias = shift(Op::Ushr, minus_one_if_negative(), bits - log);  // divisor - 1, or 0.
      return shift(Op::Shr, make(Op::Add, a, bias), log);
    }
    Node* rounded_down = multiply_by_reciprocal(a, divisor, log);
    return needs_correction ? make(Op::Sub, rounded_down, minus_one_if_negative()) : rounded_down;
  }

  // Granlund and Montgomery's method: multiply by 2^n / divisor, rounded up, and shift right by n.
  Node* multiply_by_reciprocal(Node* a, int64_t divisor, int log) {
    const int n = bits_in(type_) + log - 1;
    Node* factor = graph_.long_constant(static_cast<int64_t>((static_cast<unsigned __int128>(1) << n) / divisor + 1));
    if (type_ == Type::Int) return convert(Type::Int, shift(Op::Shr, make(Op::Mul, convert(Type::Long, a), factor), n));
    // The factor's top bit is set, so as a signed number it is 2^64 too small. Adding `a` makes up for that.
    Node* high_half = make(Op::Add, make(Op::MulHigh, a, factor), a);
    return shift(Op::Shr, high_half, n - 64);
  }

  Graph& graph_;
  Node* node_;
  Type type_;
  AddNode add_;
};

}  // namespace

Node* simplify(Graph& graph, Node* node, AddNode add) { return Simplifier(graph, node, add).run(); }

}  // namespace ijen::ir
