#include "optimizer/passes/overlaps.h"

#include <algorithm>

#include "optimizer/ir/range.h"
#include "optimizer/passes/trend.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostPairsTested = 10;

struct AccessPair {
  const StridedAccess& earlier;
  const StridedAccess& later;
  std::optional<int64_t> distance;  // From the earlier to the later in bytes, if that is a constant.
};

bool may_alias(const Node& a, const Node& b) {
  if (a.is_element_access() && b.is_element_access()) return a.alias == b.alias;
  // Memory outside the heap is no array's.
  return !(a.is_element_access() && b[0]->is_constant()) && !(b.is_element_access() && a[0]->is_constant());
}

std::optional<int64_t> constant_distance(const StridedAccess& earlier, const StridedAccess& later) {
  const Node& a = *earlier.node;
  const Node& b = *later.node;
  if (earlier.stride != later.stride || a.addressing != b.addressing || a.value != b.value) return std::nullopt;
  const IndexForm x = IndexForm::of(a[1]);
  const IndexForm y = IndexForm::of(b[1]);
  if (std::minmax(x.first, x.second) != std::minmax(y.first, y.second)) return std::nullopt;
  // Both wrap around, as the indexes do.
  const uint64_t apart = static_cast<uint64_t>(y.constant) - x.constant;
  if (!a.is_element_access()) return static_cast<int64_t>(apart);
  return int64_t{static_cast<int32_t>(apart)} * earlier.size();
}

// The pairs that would get in each other's way, or might, if they were in one object.
std::vector<AccessPair> suspect_pairs(const VectorPlan& plan, int lanes) {
  std::vector<AccessPair> pairs;
  for (const StridedAccess& later : plan.accesses) {
    for (const StridedAccess& earlier : std::span(plan.accesses.data(), &later)) {
      const bool only_read = earlier.node->is(Op::Load) && later.node->is(Op::Load);
      if (only_read || !may_alias(*earlier.node, *later.node)) continue;
      const std::optional<int64_t> distance = constant_distance(earlier, later);
      const int64_t width = int64_t{lanes} * earlier.size();
      const Range harmful = plan.descends ? Range{1 - width, -1} : Range{1, width - 1};
      if (!distance || Range{*distance, *distance}.lies_within(harmful)) pairs.push_back({earlier, later, distance});
    }
  }
  return pairs;
}

class OverlapTests {
 public:
  OverlapTests(Graph& graph, const VectorPlan& plan, int lanes, MainLoop& main)
      : graph_(graph), plan_(plan), lanes_(lanes), main_(main) {}

  void run() {
    for (const StridedAccess& access : plan_.accesses) {
      if (access.node->addressing == Addressing::Raw) test_widenings(access.node->input(1));
    }
    for (const AccessPair& pair : suspect_pairs(plan_, lanes_)) test(pair);
  }

 private:
  Node* number(int64_t value) { return graph_.long_constant(value); }
  Node* compute(Op op, Node* a, Node* b) { return main_.add(op, Type::Long, {a, b}); }
  Node* widen(Node* value) { return value->type == Type::Long ? value : main_.add(Op::Convert, Type::Long, {value}); }
  Node* at_start(Node* value) {
    return recompute(graph_, plan_.loop, value, main_.values(), [this](Node* node) { return main_.add(node); });
  }

  // No fewer than the main loop will run, if it runs at all.
  Node* iterations() {
    constexpr int64_t kLongestDistance = int64_t{1} << 32;
    if (iterations_ != nullptr) return iterations_;
    const CountedLoop& counted = plan_.counted;
    Node* first = widen(counted.start());
    Node* limit = widen(counted.limit);
    Node* distance = counted.rises ? compute(Op::Sub, limit, first) : compute(Op::Sub, first, limit);
    if (counted.counter->type == Type::Long) main_.skip_unless(Relation::Below, distance, number(kLongestDistance));
    const int64_t step = std::abs(counted.step);
    iterations_ =
        compute(Op::Div, compute(Op::Add, distance, number(counted.is_inclusive ? step : step - 1)), number(step));
    return iterations_;
  }

  // An int that wraps around on the way would make its address jump. The counter never does.
  void test_no_wrapping(Node* value) {
    const int64_t stride = *stride_of(plan_.loop, value);
    if (value == plan_.counted.counter || stride == 0 || std::ranges::count(tested_ints_, value) != 0) return;
    tested_ints_.push_back(value);
    Node* change = compute(Op::Mul, iterations(), number(stride));
    Node* last = compute(Op::Add, widen(at_start(value)), change);
    main_.skip_unless(stride > 0 ? Relation::Le : Relation::Ge, last, number(stride > 0 ? INT32_MAX : INT32_MIN));
  }

  void test_widenings(Node* value) {
    if (plan_.loop.is_invariant(value) || value->is(Op::Phi)) return;
    if (value->type == Type::Int) return test_no_wrapping(value);
    for (Node* input : value->inputs) test_widenings(input);
  }

  // Within its object, in the first iteration.
  Node* offset_of(const StridedAccess& access) {
    const Node& node = *access.node;
    if (!node.is_element_access()) return compute(Op::Add, at_start(node[1]), number(node.value));
    if (access.is_conditional) test_no_wrapping(node[1]);
    return compute(Op::Add, compute(Op::Mul, widen(at_start(node[1])), number(access.size())), number(node.value));
  }

  // The first and the last byte that it touches in the whole loop.
  std::pair<Node*, Node*> extent_of(const StridedAccess& access) {
    Node* first = offset_of(access);
    Node* steps = compute(Op::Add, iterations(), number(-1));
    Node* last = compute(Op::Add, first, compute(Op::Mul, steps, number(access.stride)));
    if (access.stride < 0) std::swap(first, last);
    return {first, compute(Op::Add, last, number(access.size() - 1))};
  }

  void test(const AccessPair& pair) {
    Node* a = pair.earlier.node->input(0);
    Node* b = pair.later.node->input(0);
    if (pair.distance) return main_.skip_unless(Relation::Ne, a, b);
    auto if_one_object = [&](Node* value, int64_t harmless) {
      return main_.add(graph_.make_test(Op::Select, Type::Long, Relation::Eq, {a, b, value, number(harmless)}));
    };
    if (pair.earlier.stride == pair.later.stride) {
      Node* earlier = offset_of(pair.earlier);
      Node* later = offset_of(pair.later);
      Node* ahead = plan_.descends ? compute(Op::Sub, earlier, later) : compute(Op::Sub, later, earlier);
      // As an unsigned number, this is small only for the distances from one byte to just less than a vector.
      Node* tested = if_one_object(compute(Op::Add, ahead, number(-1)), -1);
      return main_.skip_unless(Relation::NotBelow, tested, number(int64_t{lanes_} * pair.earlier.size() - 1));
    }
    // The distance changes, so they must stay clear of each other in the whole loop.
    const auto [first_of_a, last_of_a] = extent_of(pair.earlier);
    const auto [first_of_b, last_of_b] = extent_of(pair.later);
    Node* gap_after_a = compute(Op::Sub, first_of_b, last_of_a);
    Node* gap = compute(Op::Max, gap_after_a, compute(Op::Sub, first_of_a, last_of_b));
    main_.skip_unless(Relation::Gt, if_one_object(gap, 1), number(0));
  }

  Graph& graph_;
  const VectorPlan& plan_;
  const int lanes_;
  MainLoop& main_;
  Node* iterations_ = nullptr;
  std::vector<const Node*> tested_ints_;
};

}  // namespace

bool may_be_apart(const VectorPlan& plan, int lanes) {
  const std::vector<AccessPair> pairs = suspect_pairs(plan, lanes);
  return pairs.size() <= kMostPairsTested && std::ranges::none_of(pairs, [](const AccessPair& pair) {
           return pair.distance && pair.earlier.node->input(0) == pair.later.node->input(0);
         });
}

void test_for_overlaps(Graph& graph, const VectorPlan& plan, int lanes, MainLoop& main) {
  OverlapTests(graph, plan, lanes, main).run();
}

}  // namespace ijen::ir
