// Removes the polls and the stack check that a safepoint can do without.
//
// A loop goes without its poll only if all its rounds together are short. Where the graph does not show that, a guard
// before the loop checks the count, and if that ever fails the loop is compiled again with its poll. Code without calls
// ends as soon as its loops do, and its frame fits in the slack below the stack's limit.
#include <algorithm>

#include "optimizer/ir/simplify.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// A longer round would hardly gain.
constexpr int64_t kMostNodesWithoutPoll = 150;
constexpr size_t kMostNodesWithoutCheck = 400;
// Of the rounds that are allowed: a loop whose average is higher would soon fail its guard.
constexpr double kLargestUsualShare = 0.25;

class PollRemover {
 public:
  PollRemover(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  void run(int64_t most_rounds) {
    std::vector<Condition> conditions = conditions_for(most_rounds);
    std::erase_if(conditions, [](const Condition& one) { return evaluate(one.test, one.a, one.b) == true; });
    if (!conditions.empty() && !may_guess(most_rounds)) return;
    for (const Condition& one : conditions) guard_before(graph_, loop_, one.test, one.a, one.b, DeoptReason::LongLoop);
    remove_poll(loop_);
  }

 private:
  struct Condition {
    Test test;
    Node* a;
    Node* b;
  };

  std::vector<Condition> conditions_for(int64_t most_rounds) {
    const bool rises = counted_.step > 0;
    Node* first_tested = add(Op::Add, Type::Int, {counted_.start(), graph_.int_constant(counted_.tested_offset)});
    Node* low = rises ? first_tested : counted_.limit;
    Node* high = rises ? counted_.limit : first_tested;
    const int64_t step = std::abs(counted_.step);
    const int64_t farthest = most_rounds * step;
    // Most loops count from or to a small constant, and then one comparison shows that they stay far from wrapping.
    if (low->is(Op::Constant) && std::abs(low->value) + farthest + step < INT32_MAX)
      return {{Relation::Le, high, graph_.constant(Type::Int, low->value + farthest)}};
    Node* distance =
        add(Op::Sub, Type::Long, {add(Op::Convert, Type::Long, {high}), add(Op::Convert, Type::Long, {low})});
    return {{Relation::Le, distance, graph_.constant(Type::Long, farthest)}, counter_cannot_wrap(step)};
  }

  // The last step that the counter takes must not carry it past the end of the ints.
  Condition counter_cannot_wrap(int64_t step) {
    const auto overshoot = static_cast<int32_t>(counted_.is_inclusive ? step : step - 1);
    if (counted_.step > 0) return {Relation::Le, counted_.limit, graph_.int_constant(INT32_MAX - overshoot)};
    return {Relation::Ge, counted_.limit, graph_.int_constant(INT32_MIN + overshoot)};
  }

  // A loop that leaves in other ways, as a search does, may have a far limit that it never nears. It then fails once.
  bool may_guess(int64_t most_rounds) const {
    const double usual_rounds = loop_.header->frequency / loop_.preheader().frequency;
    return usual_rounds <= kLargestUsualShare * most_rounds && may_guard_before(loop_, DeoptReason::LongLoop);
  }

  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) {
    return add_before(graph_, loop_, graph_.make(op, type, inputs));
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
};

// Other loops seldom gain as much as the guard costs.
bool indexes_by_counter(const Loop& loop, const CountedLoop& counted) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      if ((!node->is(Op::Load) && !node->is(Op::Store)) || node->addressing != Addressing::Element) continue;
      const IndexForm index = IndexForm::of((*node)[1]);
      if (index.first == counted.counter || index.second == counted.counter) return true;
    }
  }
  return false;
}

void try_to_remove_poll(Graph& graph, const Loop& loop) {
  const std::optional<int64_t> size = cost_of_round(loop);
  if (!size || *size > kMostNodesWithoutPoll || !has_poll(loop)) return;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (counted && indexes_by_counter(loop, *counted))
    PollRemover(graph, loop, *counted).run(kMostWorkBetweenPolls / *size);
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop& loop : graph.loops) try_to_remove_poll(graph, loop);
  size_t size = 0;
  bool calls = false;
  for (Block* block : graph.blocks) {
    // No guard moves after this, so these states need no longer keep values alive.
    block->loop_entry_state = nullptr;
    block->loop_entry_virtual_states = {};
    if (block->loop == nullptr) std::erase_if(block->nodes, [](const Node* node) { return node->is(Op::Poll); });
    size += block->nodes.size();
    calls |= std::any_of(block->nodes.begin(), block->nodes.end(), [](const Node* node) { return node->is(Op::Call); });
  }
  if (!calls && size <= kMostNodesWithoutCheck)
    std::erase_if(graph.blocks[0]->nodes, [](const Node* node) { return node->is(Op::EntryCheck); });
}

}  // namespace ijen::ir
