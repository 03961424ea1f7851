// Removes the polls and the stack check that a safepoint can do without.
//
// A loop goes without its poll only if all its iterations together are short. Where the graph does not show that, a
// guard before the loop checks their count, and if that ever fails the method is compiled again with the poll. A small
// method without calls needs no entry check: it ends as soon as its loops do, and its frame fits in the slack below the
// stack's limit.
#include <algorithm>

#include "optimizer/ir/evaluate.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

// A longer iteration would hardly gain.
constexpr int64_t kMostWorkToDropPoll = 150;
constexpr size_t kMostNodesWithoutEntryCheck = 400;
// Of the iterations that are allowed. A loop whose average is higher would soon fail its guard.
constexpr double kLargestUsualShare = 0.25;

class PollRemover {
 public:
  PollRemover(Graph& graph, const Loop& loop, const CountedLoop& counted, int64_t most_iterations)
      : graph_(graph), loop_(loop), counted_(counted), most_iterations_(most_iterations) {}

  void run() {
    require_few_iterations();
    if (!guards_.empty() && !may_speculate()) return;
    for (Node* guard : guards_) guard_before(loop_, guard, DeoptReason::LongLoop);
    remove_poll(loop_);
  }

 private:
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) {
    return add_before(graph_, loop_, graph_.make(op, type, inputs));
  }

  void require_that(Node* a, Relation relation, Node* b) {
    if (evaluate(relation, a, b) != true) guards_.push_back(graph_.make_test(Op::Guard, Type::Void, relation, {a, b}));
  }

  void require_few_iterations() {
    Node* first_tested = add(Op::Add, Type::Int, {counted_.start(), graph_.int_constant(counted_.tested_offset)});
    Node* low = counted_.rises() ? first_tested : counted_.limit;
    Node* high = counted_.rises() ? counted_.limit : first_tested;
    const int32_t step = std::abs(counted_.step);
    const int64_t longest_distance = most_iterations_ * step;
    // Most loops count from or to a small constant. One comparison then also shows that they stay far from wrapping.
    if (low->is_constant() && std::abs(low->value) + longest_distance + step < INT32_MAX)
      return require_that(high, Relation::Le, graph_.constant(Type::Int, low->value + longest_distance));

    Node* distance =
        add(Op::Sub, Type::Long, {add(Op::Convert, Type::Long, {high}), add(Op::Convert, Type::Long, {low})});
    require_that(distance, Relation::Le, graph_.long_constant(longest_distance));
    // The counter's last step must not carry it past the end of the ints.
    const int32_t overshoot = counted_.is_inclusive ? step : step - 1;
    if (counted_.rises()) {
      require_that(counted_.limit, Relation::Le, graph_.int_constant(INT32_MAX - overshoot));
    } else {
      require_that(counted_.limit, Relation::Ge, graph_.int_constant(INT32_MIN + overshoot));
    }
  }

  // A loop that has other exits, as a search does, may have a far limit that it never nears. Its guard then fails once.
  bool may_speculate() const {
    const double usual_iterations = loop_.header->frequency / loop_.preheader().frequency;
    return usual_iterations <= kLargestUsualShare * most_iterations_ && may_guard_before(loop_, DeoptReason::LongLoop);
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  const int64_t most_iterations_;
  std::vector<Node*> guards_;  // In no block yet.
};

// Other loops seldom gain as much as the guard costs.
bool indexes_by_counter(const Loop& loop, const CountedLoop& counted) {
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      if (!node->is_element_access()) continue;
      const IndexForm index = IndexForm::of(node->input(1));
      if (index.first == counted.counter || index.second == counted.counter) return true;
    }
  }
  return false;
}

void try_to_remove_poll(Graph& graph, const Loop& loop) {
  const std::optional<int64_t> work = work_per_iteration(loop);
  if (!work || *work > kMostWorkToDropPoll || !has_poll(loop)) return;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  if (counted && indexes_by_counter(loop, *counted))
    PollRemover(graph, loop, *counted, kMostWorkBetweenPolls / *work).run();
}

bool needs_entry_check(const Graph& graph) {
  size_t size = 0;
  for (const Block* block : graph.blocks) {
    if (block->has(Op::Call)) return true;
    size += block->nodes.size();
  }
  return size > kMostNodesWithoutEntryCheck;
}

}  // namespace

void remove_polls(Graph& graph) {
  for (const Loop& loop : graph.loops) try_to_remove_poll(graph, loop);
  for (Block* block : graph.blocks) {
    if (block->loop == nullptr) block->remove_all(Op::Poll);  // Its loop has turned out never to repeat.
    // No later pass puts a guard before a loop, so these states need not keep values alive.
    block->loop_entry_state = nullptr;
    block->loop_entry_virtual_states = {};
  }
  if (!needs_entry_check(graph)) graph.blocks[0]->remove_all(Op::EntryCheck);
}

}  // namespace ijen::ir
