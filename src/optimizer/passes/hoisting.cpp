// Moves what does not change out of loops: values, loads that the loop does not overwrite, and guards.
//
// Sound because a node moves only if its proofs are outside the loop too (ir/proofs.h). A moved guard resumes at the
// loop's start, so failing early is only slower; after that the loop keeps its guards.
#include <algorithm>

#include "base/fatal.h"
#include "optimizer/passes/passes.h"
#include "optimizer/profile/profile.h"

namespace ijen::ir {
namespace {

// Of the header's frequency. Anything rarer would cost more before the loop than in it.
constexpr double kOften = 0.3;

class Hoister {
 public:
  explicit Hoister(const Loop& loop) : loop_(loop), may_move_guards_(may_guard_before(loop, DeoptReason::Hoisted)) {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes) {
        if (node->writes()) written_.push_back(node->written_alias());
      }
    }
    std::sort(written_.begin(), written_.end());
  }

  void run() {
    Block& preheader = loop_.preheader();
    for (Block* block : loop_.blocks) {
      if (block->frequency < kOften * loop_.header->frequency) continue;
      for (Node* node : block->nodes) {
        if (uses_only_invariants(*node) && can_move(*node, *block)) move(*node, preheader);
      }
      std::erase_if(block->nodes, [&](const Node* node) { return node->block != block; });
    }
  }

 private:
  bool uses_only_invariants(Node& node) const {
    bool are_invariant = true;
    node.for_each_operand([&](const Node* operand) { are_invariant &= loop_.is_invariant(operand); });
    return are_invariant;
  }

  bool is_written(uint32_t alias) const {
    return std::binary_search(written_.begin(), written_.end(), alias) ||
           std::binary_search(written_.begin(), written_.end(), alias::kAnything);
  }

  bool can_move(const Node& node, const Block& block) const {
    if (node.is(Op::Guard))
      return may_move_guards_ && node.reason != DeoptReason::Expected && block.dominates(&loop_.latch());
    if (node.is(Op::Load))
      return node.alias == alias::kImmutable || (node.alias > alias::kUnstable && !is_written(node.alias));
    return node.effect() == Effect::Pure;
  }

  static void move(Node& node, Block& preheader) {
    preheader.insert_before_last(&node);
    if (!node.is(Op::Guard)) return;
    node.state = preheader.loop_entry_state;
    node.virtual_states = preheader.loop_entry_virtual_states;
    node.reason = DeoptReason::Hoisted;
  }

  const Loop& loop_;
  std::vector<uint32_t> written_;
  bool may_move_guards_;
};

}  // namespace

bool may_guard_before(const Loop& loop, DeoptReason reason) {
  const FrameState* state = loop.preheader().loop_entry_state;
  return state != nullptr && (state->method == nullptr || !Profile(*state->method).has_failed(state->bci, reason));
}

void guard_before(Graph& graph, const Loop& loop, Test test, Node* a, Node* b, DeoptReason reason) {
  Block& preheader = loop.preheader();
  Node* guard = graph.make(Op::Guard, Type::Void, {a, b});
  guard->test = test;
  guard->reason = reason;
  guard->state = preheader.loop_entry_state;
  guard->virtual_states = preheader.loop_entry_virtual_states;
  preheader.insert_before_last(guard);
}

void hoist_invariants(Graph& graph) {
  require(graph.has_proofs, "nothing may be hoisted once the proofs are gone");
  for (const Loop& loop : graph.loops) Hoister(loop).run();
}

}  // namespace ijen::ir
