// The changes that one attempt of escape analysis would make to the graph.
//
// They are kept apart, since the attempt may show that an object should have been left alone, and a loop's blocks may
// have to be walked again.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "base/function_ref.h"
#include "optimizer/escape/candidates.h"
#include "optimizer/escape/virtual_heap.h"
#include "optimizer/ir/graph.h"
#include "optimizer/ir/substitution.h"

namespace ijen::ir {

class Draft {
 public:
  // For a node of the graph that stays.
  struct Rewrite {
    Node* node;
    std::span<Node*> inputs;
    ResumePoint resume;
  };

  struct BlockDraft {
    VirtualHeap heap;  // After the nodes so far.
    std::vector<Node*> phis;
    std::vector<Node*> nodes;
    std::vector<Rewrite> rewrites;
    ResumePoint loop_entry;
    std::vector<const Node*> made_origins;   // Of each object that is made here.
    std::vector<const Node*> stuck_origins;  // Of those that would have to be, and cannot.
    StateCopies states;                      // Copies that name the made objects.
  };

  Draft(Graph& graph, const Candidates& candidates, bool is_final)
      : graph(graph),
        candidates(candidates),
        is_final(is_final),
        blocks_(graph.blocks.size()),
        replacements_(graph.node_count()) {}

  Graph& graph;
  const Candidates& candidates;
  const bool is_final;  // Any other leaves out the frame states, which take most of the time, and cannot be applied.

  BlockDraft& of(const Block& block) { return blocks_[block.id]; }
  VirtualHeap& heap_of(const Block& block) { return of(block).heap; }

  // What stands for a node of the graph. That may be an object's name.
  Node* value_of(Node* node) const {
    const bool is_replaced = node->id < replacements_.size() && replacements_[node->id] != nullptr;
    return is_replaced ? replacements_[node->id] : node;
  }
  void replace(const Node& node, Node* value) { replacements_[node.id] = value; }

  // Gives a value that real code can use in place of `value`. If that names a virtual object, this *materializes* it
  // after the block's nodes so far, with all that it refers to.
  Node* real(const Block& block, Node* value);
  // For a merge, at which making one object may overturn what was concluded of others.
  void repeat_until_nothing_is_made(FunctionRef<void()> attempt);

  // The same point, with all that deoptimization must know of the objects as they are after the block's nodes so far.
  ResumePoint describe(const Block& block, ResumePoint point);

  // Objects that meet in a phi are removed or kept together.
  void group(const FollowedObject& a, const FollowedObject& b);
  // The allocations that should not have been tried. If there are none, the draft is good.
  std::vector<const Node*> find_mistakes();

  void apply();

 private:
  void append(const Block& block, Node* node);
  void materialize(const Block& block, FollowedObject& object);
  const Node* group_of(const Node* origin) const;

  // descriptions.cpp
  Node* as_described(const Block& block, Node* value);
  Node* with_made_objects(const Block& block, Node* virtual_state);
  Node* description_of(const Block& block, FollowedObject& object);

  std::vector<BlockDraft> blocks_;
  std::vector<Node*> replacements_;  // By id.
  std::unordered_map<const Node*, const Node*> grouped_with_;
  size_t materialization_count_ = 0;
};

}  // namespace ijen::ir
