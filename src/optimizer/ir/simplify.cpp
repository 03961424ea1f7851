#include "optimizer/ir/simplify.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace ijen::ir {
namespace {

constexpr uint64_t unsigned_value(Type type, int64_t value) {
  return is_wide(type) ? value : static_cast<uint32_t>(value);
}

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

bool lies_within(Range inner, Range outer) { return inner.least >= outer.least && inner.most <= outer.most; }

std::optional<int64_t> fold_integers(Op op, Type type, int64_t a, int64_t b) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const int count = static_cast<int>(b & (bits_in(type) - 1));
  switch (op) {
    case Op::Add: return x + y;
    case Op::Sub: return x - y;
    case Op::Mul: return x * y;
    case Op::Div: return b == 0 ? std::nullopt : std::optional<int64_t>(b == -1 ? -x : a / b);
    case Op::Rem: return b == 0 ? std::nullopt : std::optional<int64_t>(b == -1 ? 0 : a % b);
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return x << count;
    case Op::Shr: return a >> count;
    case Op::Ushr: return unsigned_value(type, a) >> count;
    case Op::Min: return std::min(a, b);
    case Op::Max: return std::max(a, b);
    default: return std::nullopt;
  }
}

class Simplifier {
 public:
  Simplifier(Graph& graph, Node* node, AddNode add) : graph_(graph), node_(node), type_(node->type), add_(add) {}

  Node* run() {
    if (node_->is(Op::Select)) return select();
    if (node_->is(Op::Cast) || node_->is(Op::Both)) return node_;
    if (node_->inputs.size() == 1) return unary((*node_)[0]);
    if (is_floating(type_)) return node_->is(Op::Div) ? floating_quotient((*node_)[0], (*node_)[1]) : node_;
    if (node_->is(Op::Compare)) return node_;
    const Op op = node_->op;
    const bool commutes = op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
                          op == Op::Min || op == Op::Max;
    if (commutes && (*node_)[0]->is(Op::Constant)) std::swap(node_->inputs[0], node_->inputs[1]);
    Node* a = (*node_)[0];
    Node* b = (*node_)[1];
    if (!b->is(Op::Constant)) return of_variables(a, b);
    if (a->is(Op::Constant)) {
      if (const std::optional<int64_t> folded = fold_integers(op, type_, a->value, b->value)) return number(*folded);
    }
    return with_constant(a, b->value);
  }

 private:
  Node* number(int64_t value) { return graph_.constant(type_, value); }
  Node* make(Op op, Node* a, Node* b) { return add_(graph_.make(op, a->type, {a, b})); }
  Node* shift(Op op, Node* a, int count) { return make(op, a, graph_.int_constant(count)); }
  Node* convert(Type type, Node* a) { return add_(graph_.make(Op::Convert, type, {a})); }

  Node* select() {
    normalize(graph_, node_->test, node_->inputs[0], node_->inputs[1]);
    if ((*node_)[2] == (*node_)[3]) return (*node_)[2];
    const std::optional<bool> holds = evaluate(node_->test, (*node_)[0], (*node_)[1]);
    return holds ? (*node_)[*holds ? 2 : 3] : node_;
  }

  Node* unary(Node* a) {
    const bool is_constant = a->is(Op::Constant);
    switch (node_->op) {
      case Op::Neg: return is_constant && !is_floating(type_) ? number(-static_cast<uint64_t>(a->value)) : node_;
      case Op::Reinterpret: return is_constant ? number(a->value) : node_;
      case Op::Narrow: {
        const Range range = range_of(node_->memory_type);
        if (is_constant) return number(((a->value - range.least) & (range.most - range.least)) + range.least);
        return lies_within(ir::range_of(a), range) ? a : node_;
      }
      case Op::Convert:
        if (type_ == Type::Int && a->type == Type::Long && a->is(Op::Convert) && (*a)[0]->type == Type::Int)
          return (*a)[0];
        if (!is_constant || is_floating(a->type)) return node_;
        if (type_ == Type::Float) return number(std::bit_cast<int32_t>(static_cast<float>(a->value)));
        return number(type_ == Type::Double ? std::bit_cast<int64_t>(static_cast<double>(a->value)) : a->value);
      default: return node_;
    }
  }

  Node* of_variables(Node* a, Node* b) {
    if (a == b && (node_->is(Op::Sub) || node_->is(Op::Xor))) return number(0);
    if (a == b && (node_->is(Op::And) || node_->is(Op::Or) || node_->is(Op::Min) || node_->is(Op::Max))) return a;
    if (node_->is(Op::Sub) && a->is(Op::Add) && ((*a)[0] == b || (*a)[1] == b)) return (*a)[(*a)[0] == b ? 1 : 0];
    if (node_->is(Op::Or)) {
      if (a->is(Op::Ushr)) std::swap(a, b);
      if (a->is(Op::Shl) && b->is(Op::Ushr) && (*a)[0] == (*b)[0] && (*a)[1]->is(Op::Constant) &&
          (*b)[1]->is(Op::Constant) && (*a)[1]->value + (*b)[1]->value == bits_in(type_)) {
        return make(Op::RotateLeft, (*a)[0], (*a)[1]);
      }
    }
    return node_;
  }

  Node* with_constant(Node* a, int64_t b) {
    const bool chains = a->op == node_->op && (*a)[1]->is(Op::Constant);
    switch (node_->op) {
      case Op::Sub: return make(Op::Add, a, number(-static_cast<uint64_t>(b)));
      case Op::Add:
        if (chains) return make(Op::Add, (*a)[0], number(static_cast<uint64_t>((*a)[1]->value) + b));
        [[fallthrough]];
      case Op::Or:
      case Op::Xor: return b == 0 ? a : node_;
      case Op::And:
        if (chains) return make(Op::And, (*a)[0], number((*a)[1]->value & b));
        if (b == -1 ||
            (b > 0 && std::has_single_bit<uint64_t>(b + uint64_t{1}) && lies_within(ir::range_of(a), {0, b})))
          return a;
        return b == 0 ? number(0) : node_;
      case Op::Mul:
        if (b == 0) return number(0);
        return b > 0 && std::has_single_bit<uint64_t>(b) ? shift(Op::Shl, a, std::countr_zero<uint64_t>(b)) : node_;
      case Op::Div: return b > 0 ? quotient(a, b) : node_;
      case Op::Rem:
        if (b <= 0) return node_;
        if (std::has_single_bit<uint64_t>(b) && ir::range_of(a).least >= 0) return make(Op::And, a, number(b - 1));
        return make(Op::Sub, a, make(Op::Mul, quotient(a, b), number(b)));
      case Op::Shl:
      case Op::Shr:
      case Op::Ushr:
        node_->inputs[1] = graph_.int_constant(static_cast<int32_t>(b & (bits_in(type_) - 1)));
        return (*node_)[1]->value == 0 ? a : node_;
      default: return node_;
    }
  }

  // The reciprocal of a power of two is exact.
  Node* floating_quotient(Node* a, const Node* b) {
    int exponent = 0;
    if (!b->is(Op::Constant) || std::fabs(std::frexp(floating_value(b), &exponent)) != 0.5 || std::abs(exponent) > 100)
      return node_;
    const double reciprocal = 1 / floating_value(b);
    return make(Op::Mul, a,
                number(type_ == Type::Float ? std::bit_cast<int32_t>(static_cast<float>(reciprocal))
                                            : std::bit_cast<int64_t>(reciprocal)));
  }

  // Granlund and Montgomery's method.
  Node* quotient(Node* a, int64_t divisor) {
    const int bits = bits_in(type_);
    const int log = std::bit_width<uint64_t>(divisor - 1);
    if (divisor == 1) return a;
    const bool may_be_negative = ir::range_of(a).least < 0;
    if (std::has_single_bit<uint64_t>(divisor)) {
      if (may_be_negative) a = make(Op::Add, a, shift(Op::Ushr, shift(Op::Shr, a, bits - 1), bits - log));
      return shift(Op::Shr, a, log);
    }
    const auto multiplier = static_cast<int64_t>((static_cast<unsigned __int128>(1) << (bits + log - 1)) / divisor + 1);
    Node* factor = graph_.constant(Type::Long, multiplier);
    Node* floor =
        type_ == Type::Int
            ? convert(Type::Int, shift(Op::Shr, make(Op::Mul, convert(Type::Long, a), factor), bits + log - 1))
            : shift(Op::Shr, make(Op::Add, make(Op::MulHigh, a, factor), a), log - 1);
    return may_be_negative ? make(Op::Sub, floor, shift(Op::Shr, a, bits - 1)) : floor;
  }

  Graph& graph_;
  Node* node_;
  Type type_;
  AddNode add_;
};

template <class Number>
std::optional<bool> compare_ranges(Relation relation, Number a_least, Number a_most, Number b_least, Number b_most) {
  if (relation == Relation::Eq) {
    if (a_most < b_least || a_least > b_most) return false;
    return a_least == a_most && b_least == b_most ? std::optional(true) : std::nullopt;
  }
  if (relation == Relation::Gt || relation == Relation::Above)
    return compare_ranges(Relation::Lt, b_least, b_most, a_least, a_most);
  if (a_most < b_least) return true;
  return a_least >= b_most ? std::optional(false) : std::nullopt;
}

}  // namespace

Range range_of(const Node* node, int depth) {
  const Range any = range_of(node->type == Type::Long ? BasicType::Long : BasicType::Int);
  if (node->is(Op::Constant)) return {node->value, node->value};
  if (node->is_length_load()) return {0, Array::kMaxLength};
  if (node->is(Op::Load) || node->is(Op::Narrow)) return range_of(node->memory_type);
  if (node->is_never_negative) return {0, INT32_MAX};
  if (depth == 0) return any;
  auto input = [&](size_t index) { return range_of((*node)[index], depth - 1); };
  auto count = [&] { return (*node)[1]->value & (bits_in(node->type) - 1); };
  switch (node->op) {
    case Op::Add: {
      const Range a = input(0), b = input(1);
      Range sum{};
      const bool overflows =
          __builtin_add_overflow(a.least, b.least, &sum.least) || __builtin_add_overflow(a.most, b.most, &sum.most);
      return overflows || !lies_within(sum, any) ? any : sum;
    }
    case Op::And: {
      const Range a = input(0), b = input(1);
      if (a.least < 0 && b.least < 0) return any;
      return {0, std::min(a.least < 0 ? any.most : a.most, b.least < 0 ? any.most : b.most)};
    }
    case Op::Shr:
      return (*node)[1]->is(Op::Constant) ? Range{input(0).least >> count(), input(0).most >> count()} : any;
    case Op::Ushr: {
      if (!(*node)[1]->is(Op::Constant) || count() == 0) return any;
      const Range a = input(0);
      return a.least >= 0 ? Range{a.least >> count(), a.most >> count()} : Range{0, any.most >> (count() - 1)};
    }
    case Op::Min: return {std::min(input(0).least, input(1).least), std::min(input(0).most, input(1).most)};
    case Op::Max: return {std::max(input(0).least, input(1).least), std::max(input(0).most, input(1).most)};
    case Op::Convert: return !is_floating((*node)[0]->type) && lies_within(input(0), any) ? input(0) : any;
    case Op::Compare: return {-1, 1};
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, 64};
    case Op::Select: return {std::min(input(2).least, input(3).least), std::max(input(2).most, input(3).most)};
    case Op::Phi: {
      // While the graph is built, a loop's phi lacks its second input.
      constexpr size_t kMostInputs = 4;
      if (node->inputs.size() < 2 || node->inputs.size() > kMostInputs) return any;
      Range all{any.most, any.least};
      for (const Node* other : node->inputs) {
        const Range one = range_of(other, depth - 1);
        if (lies_within(any, one)) return any;
        all = {std::min(all.least, one.least), std::max(all.most, one.most)};
      }
      return all;
    }
    default: return any;
  }
}

Node* simplify(Graph& graph, Node* node, AddNode add) { return Simplifier(graph, node, add).run(); }

void normalize(Graph& graph, Test& test, Node*& a, Node*& b) {
  if (test.relation >= Relation::Subtype) {
    // Nothing but itself is a subtype of a final class.
    if (b->is(Op::Constant) && class_of_constant(b).is(acc::kFinal) &&
        class_of_constant(b).kind != ClassKind::ObjectArray) {
      test = test.relation == Relation::Subtype ? Relation::Eq : Relation::Ne;
    }
    return;
  }
  if (a->effect() == Effect::Floats && !b->is(Op::Constant)) {
    std::swap(a, b);
    test = test.swapped();
  }
  if (!b->is(Op::Constant) || a->type != Type::Int) return;
  if (a->is(Op::Compare) && b->value == 0) {
    test.if_unordered = evaluate(test, graph.int_constant(static_cast<int32_t>(a->value)), b).value_or(false);
    b = (*a)[1];
    a = (*a)[0];
    return normalize(graph, test, a, b);
  }
  if (a->is(Op::Select) && (*a)[2]->is(Op::Constant) && (*a)[3]->is(Op::Constant)) {
    const std::optional<bool> if_first = evaluate(test, (*a)[2], b);
    if (if_first == evaluate(test, (*a)[3], b)) return;
    test = *if_first ? a->test : !a->test;
    b = (*a)[1];
    a = (*a)[0];
  }
}

std::optional<bool> evaluate(Test test, const Node* a, const Node* b) {
  if ((static_cast<int>(test.relation) & 1) != 0) {
    const std::optional<bool> opposite = evaluate(!test, a, b);
    return opposite ? std::optional(!*opposite) : std::nullopt;
  }
  const bool constants = a->is(Op::Constant) && b->is(Op::Constant);
  if (is_floating(a->type)) {
    if (!constants) return std::nullopt;
    const double x = floating_value(a), y = floating_value(b);
    return x != x || y != y ? test.if_unordered : compare_ranges(test.relation, x, x, y, y);
  }
  if (a == b) return test.relation == Relation::Eq || test.relation == Relation::Subtype;
  if (test.relation == Relation::Subtype) {
    if (constants) return class_of_constant(a).is_subtype_of(class_of_constant(b));
    const bool is_object =
        b->is(Op::Constant) && class_of_constant(b).super == nullptr && !class_of_constant(b).is_primitive();
    return is_object && a->is_class_load() ? std::optional(true) : std::nullopt;
  }
  if (a->type == Type::Ref) {
    const bool distinct = (a->is(Op::Object) && b->is(Op::Object)) || (a->known.non_null && b->is_constant(0));
    return distinct ? std::optional(false) : std::nullopt;
  }
  const Range x = range_of(a), y = range_of(b);
  if (test.relation < Relation::Below || (x.least >= 0 && y.least >= 0))
    return compare_ranges(test.relation, x.least, x.most, y.least, y.most);
  if (!constants) return std::nullopt;
  const auto unsigned_x = static_cast<uint64_t>(x.least), unsigned_y = static_cast<uint64_t>(y.least);
  return compare_ranges(test.relation, unsigned_x, unsigned_x, unsigned_y, unsigned_y);
}

}  // namespace ijen::ir
