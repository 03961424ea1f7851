// Moves what does not change out of loops: values, loads that the loop does not overwrite, and guards.
//
// A moved guard resumes at the loop's start, so failing early is only slower; after that the loop keeps its guards.
// Nothing records which tests make a load safe, but they can only be tests of what its inputs come from. So a value
// that is tested by something that stays in the loop pins the loads and divisions that depend on it.
#include <algorithm>

#include "compiler/frontend/profile.h"
#include "compiler/passes/passes.h"

namespace ijen::ir {
namespace {

// Of the header's frequency. Anything rarer would cost more before the loop than in it.
constexpr double kOften = 0.3;

class Hoister {
 public:
  Hoister(Graph& graph, const Loop& loop)
      : loop_(loop), is_tested_(graph.node_count()), may_move_guards_(may_guard_before(loop, DeoptReason::Hoisted)) {
    for (const Block* block : loop.blocks) {
      for (const Node* node : block->nodes) {
        if (node->writes()) written_.push_back(node->alias);
      }
    }
    std::sort(written_.begin(), written_.end());
  }

  void run() {
    Block& preheader = loop_.preheader();
    for (Block* block : loop_.blocks) {
      const bool is_often = block->frequency >= kOften * loop_.header->frequency;
      for (Node* node : block->nodes) {
        const bool is_invariant = std::all_of(node->inputs.begin(), node->inputs.end(),
                                              [&](const Node* input) { return loop_.is_invariant(input); });
        if (!is_invariant) continue;
        if (is_often && can_move(*node, *block)) {
          move(*node, preheader);
        } else if (node->is(Op::Guard) || node->is(Op::Branch) || node->is(Op::Switch)) {
          for (const Node* input : node->inputs) pin(input);
        }
      }
      std::erase_if(block->nodes, [&](const Node* node) { return node->block != block; });
    }
  }

 private:
  bool is_written(uint32_t alias) const {
    return std::binary_search(written_.begin(), written_.end(), alias) ||
           std::binary_search(written_.begin(), written_.end(), alias::kAnything);
  }

  void pin(const Node* value) {
    if (value->is(Op::Constant)) return;
    is_tested_[value->id] = has_test_ = true;
    // A test of a length, a class or a sum says something of what it came from.
    if (value->alias == alias::kImmutable && (value->is(Op::Load) || value->effect() == Effect::Pure)) {
      for (const Node* input : value->inputs) {
        if (!is_tested_[input->id]) pin(input);
      }
    }
  }

  bool depends_on_tested(const Node& node) const {
    constexpr size_t kMostValues = 64;
    std::vector<const Node*> sources{&node};
    for (size_t i = 0; has_test_ && i < sources.size(); ++i) {
      if (sources.size() > kMostValues || (i != 0 && is_tested_[sources[i]->id])) return true;
      // What is known of these was known before the loop.
      if (sources[i]->is(Op::Phi) || sources[i]->is(Op::Call)) continue;
      for (const Node* input : sources[i]->inputs) {
        if (std::find(sources.begin(), sources.end(), input) == sources.end()) sources.push_back(input);
      }
    }
    return false;
  }

  bool can_move(const Node& node, const Block& block) const {
    if (node.is(Op::Guard))
      return may_move_guards_ && node.reason != DeoptReason::Expected && block.dominates(&loop_.latch());
    if (node.is(Op::Load)) {
      const bool is_steady =
          node.alias == alias::kImmutable || (node.alias > alias::kUnstable && !is_written(node.alias));
      // A load from null is behind a guard that always fails.
      const bool is_from_null = !node.inputs.empty() && node[0]->is(Op::Constant) && node[0]->type == Type::Ref;
      return is_steady && !is_from_null && !depends_on_tested(node);
    }
    return node.effect() == Effect::Pure && ((!node.is(Op::Div) && !node.is(Op::Rem)) || !depends_on_tested(node));
  }

  static void move(Node& node, Block& preheader) {
    preheader.insert_before_last(&node);
    if (!node.is(Op::Guard)) return;
    node.state = preheader.loop_entry_state;
    node.snapshots = preheader.loop_entry_snapshots;
    node.reason = DeoptReason::Hoisted;
  }

  const Loop& loop_;
  std::vector<bool> is_tested_;
  std::vector<uint32_t> written_;
  bool may_move_guards_;
  bool has_test_ = false;
};

}  // namespace

bool may_guard_before(const Loop& loop, DeoptReason reason) {
  const FrameState* state = loop.preheader().loop_entry_state;
  return state != nullptr && (state->method == nullptr || !Profile(*state->method).has_failed(state->bci, reason));
}

void hoist_invariants(Graph& graph) {
  for (const Loop& loop : graph.loops) Hoister(graph, loop).run();
}

}  // namespace ijen::ir
