// Moves what does not change out of loops: pure values, plain loads that the loop does not overwrite, and guards.
//
// Sound because a node moves only if its inputs and its proofs are outside the loop too (ir/proofs.h). A moved guard
// resumes at the loop's start, so if it fails where the loop would never have reached it, that only costs time.
#include <algorithm>

#include "base/fatal.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/loop_work.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"

namespace ijen::ir {
namespace {

// Of the header's frequency. Anything rarer might cost more before the loop than in it.
constexpr double kLeastShareToHoist = 0.3;

// Whether the loop is one for the vectorizer, if only its branches did not hide null checks. They choose by the data,
// so it is unlikely that they are there to avoid a null.
bool branches_only_on_data(const Loop& loop) {
  if (!is_worth_copying(loop) || !work_per_iteration(loop)) return false;
  const std::optional<CountedLoop> counted = CountedLoop::of(loop);
  return counted && std::ranges::all_of(loop.blocks, [&](const Block* block) {
           const Node& last = block->last();
           if (&last == counted->test || last.is(Op::Goto)) return true;
           return last.is(Op::Branch) && last[0]->type != Type::Ref &&
                  !(loop.is_invariant(last[0]) && loop.is_invariant(last[1]));
         });
}

class Hoister {
 public:
  Hoister(const Loop& loop, bool is_bold)
      : loop_(loop), is_bold_(is_bold), may_move_guards_(may_guard_before(loop, DeoptReason::Hoisted)) {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes) {
        if (node->writes()) written_aliases_.push_back(node->written_alias());
      }
    }
    std::ranges::sort(written_aliases_);
  }

  // A node comes after its operands, so one walk moves a whole chain.
  void run() {
    for (Block* block : loop_.blocks) {
      if (is_rare(*block) && !empties_branches()) continue;
      for (Node* node : block->nodes) {
        if (uses_only_invariants(*node) && can_move(*node)) move(node);
      }
      std::erase_if(block->nodes, [&](const Node* node) { return node->block != block; });
    }
  }

 private:
  bool is_rare(const Block& block) const { return block.frequency < kLeastShareToHoist * loop_.header->frequency; }

  bool empties_branches() const {
    return may_move_guards_ && may_guard_before(loop_, DeoptReason::Null) && branches_only_on_data(loop_);
  }

  bool uses_only_invariants(Node& node) const {
    bool are_invariant = true;
    node.for_each_operand([&](const Node* operand) { are_invariant &= loop_.is_invariant(operand); });
    return are_invariant;
  }

  bool can_move(const Node& node) const {
    if (node.is(Op::Guard)) {
      if (!may_move_guards_ || !node.is_speculative_guard()) return false;
      if (loop_.always_runs(*node.block)) return true;
      if (is_bold_ && !is_rare(*node.block) && may_guard_before(loop_, DeoptReason::Null)) return true;
      return node.reason == DeoptReason::Null && empties_branches();
    }
    if (node.is(Op::Load)) return node.order == MemoryOrder::Plain && !may_change(node.alias);
    return node.is_pure();
  }

  bool may_change(uint32_t alias) const {
    if (alias == alias::kImmutable) return false;
    return alias == alias::kUnstable || std::ranges::binary_search(written_aliases_, alias) ||
           std::ranges::binary_search(written_aliases_, alias::kAnything);
  }

  void move(Node* node) const {
    if (node->is(Op::Guard)) {
      // The two speculations fail apart, so that the bolder one does not take the other with it.
      guard_before(loop_, node, loop_.always_runs(*node->block) ? DeoptReason::Hoisted : DeoptReason::Null);
    } else {
      loop_.preheader().insert_before_last(node);
    }
  }

  const Loop& loop_;
  const bool is_bold_;  // Whether any guard may leave a branch that is often taken.
  const bool may_move_guards_;
  std::vector<uint32_t> written_aliases_;  // Sorted.
};

}  // namespace

void hoist_invariants(Graph& graph) {
  require(graph.has_proofs, "nothing may be hoisted once the proofs are gone");
  // Inner loops come first, so what has left one may leave the next too.
  for (const Loop& loop : graph.loops) Hoister(loop, graph.is_thorough).run();
}

}  // namespace ijen::ir
