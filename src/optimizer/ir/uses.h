// Who uses a value.
//
// A node does not know its users, since most passes have no need of them and would only have to keep the lists right. A
// pass that needs them builds a UseIndex, in one walk over the graph.
#pragma once

#include <span>
#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

struct Use {
  enum class Kind : uint8_t { Input, Proof, State };

  Node* user;    // For a value in the state of a loop's entry, this is the preheader's Goto.
  Block* block;  // Where the value must be at hand. For a phi, that is the predecessor from which the input comes.
  Kind kind;
  uint32_t input;  // Which of the user's inputs it is, for that kind.
};

// Visits each value with each of its uses, in the order of the users. A state counts for every node that has it.
template <class Visit>
void for_each_use(const Graph& graph, Visit visit) {
  for (Block* block : graph.blocks) {
    block->for_each_node([&](Node* user) {
      for (uint32_t i = 0; i < user->inputs.size(); ++i)
        visit(user->input(i), Use{user, user->is(Op::Phi) ? block->predecessors[i] : block, Use::Kind::Input, i});
      for (const Node* proof : {user->proofs.defined, user->proofs.in_bounds, user->proofs.typed}) {
        if (proof != nullptr) visit(proof, Use{user, block, Use::Kind::Proof, 0});
      }
      user->for_each_state_value([&](const Node* value) { visit(value, Use{user, block, Use::Kind::State, 0}); });
    });
    block->for_each_loop_entry_value([&](const Node* value) {
      visit(value, Use{&block->last(), block, Use::Kind::State, 0});
    });
  }
}

// How many uses each node has, by its id.
std::vector<uint32_t> count_uses(const Graph& graph);

// The uses that the graph had when this was made. Constants and other nodes without a block are left out.
class UseIndex {
 public:
  explicit UseIndex(const Graph& graph);

  // In the graph's order. A node that is newer than the index has none.
  std::span<const Use> of(const Node* value) const;

 private:
  std::vector<Use> uses_;         // Those of one value are next to each other.
  std::vector<uint32_t> starts_;  // By id, and one more: where that value's uses start.
};

}  // namespace ijen::ir
