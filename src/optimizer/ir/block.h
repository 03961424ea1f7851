// Basic blocks, and the loops that they form.
//
// Every loop's header has two predecessors: first the preheader, which goes nowhere else, and then the latch, from
// which the next iteration starts. So a header's phi has the value on entry first, and the next value second.
#pragma once

#include <span>
#include <vector>

#include "optimizer/ir/node.h"

namespace ijen::ir {

struct Loop {
  Block* header;
  Loop* parent = nullptr;
  int depth = 1;
  bool is_innermost = true;
  std::vector<Block*> blocks;  // In the graph's order, with those of inner loops.

  Block& preheader() const;
  Block& latch() const;
  bool contains(const Block* block) const;
  bool is_invariant(const Node* node) const { return node->block == nullptr || !contains(node->block); }
  bool is_left_from(const Block& block) const;
  // Whether each iteration that reaches the latch has run the block.
  bool always_runs(const Block& block) const;
  size_t node_count() const;
};

struct Block {
  uint32_t id = 0;       // Its place in the graph's order, once that is analyzed.
  double frequency = 1;  // How often it runs for one call of the method.
  std::vector<Node*> phis;
  std::vector<Node*> nodes;
  std::vector<Block*> predecessors;
  std::vector<Block*> successors;
  // In a preheader: where a guard that is moved out of the loop resumes. Null if none may be moved.
  FrameState* loop_entry_state = nullptr;
  std::span<Node*> loop_entry_virtual_states;

  // Graph::analyze() finds these.
  Block* dominator = nullptr;
  Loop* loop = nullptr;  // The innermost.
  uint32_t dominator_depth = 0;

  Node& last() const { return *nodes.back(); }
  bool has(Op op) const;
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  // Whether every path to `other` leads through this block.
  bool dominates(const Block* other) const {
    while (other->dominator_depth > dominator_depth) other = other->dominator;
    return other == this;
  }
  size_t index_of_predecessor(const Block* predecessor) const;

  void append(Node* node);
  void insert_before_last(Node* node);
  void remove_all(Op op);
  void take_loop_entry_from(const Block& other) {
    loop_entry_state = other.loop_entry_state;
    loop_entry_virtual_states = other.loop_entry_virtual_states;
  }
  // Also removes that edge's input from each phi.
  void remove_predecessor(const Block* predecessor);

  // Visits the phis, and then the other nodes.
  template <class Visit>
  void for_each_node(Visit visit) const {
    for (Node* phi : phis) visit(phi);
    for (Node* node : nodes) visit(node);
  }

  template <class Visit>
  void for_each_loop_entry_value(Visit visit) const {
    for_each_value(loop_entry_state, visit);
    for (const Node* virtual_state : loop_entry_virtual_states) {
      for (Node*& value : virtual_state->inputs) visit(value);
    }
  }

  // Visits the input that each phi of each successor takes from this block.
  template <class Visit>
  void for_each_outgoing_value(Visit visit) const {
    for (const Block* successor : successors) {
      for (Node* phi : successor->phis) visit(phi->inputs[successor->index_of_predecessor(this)]);
    }
  }
};

inline Block& Loop::preheader() const { return *header->predecessors[0]; }
inline Block& Loop::latch() const { return *header->predecessors[1]; }
inline bool Loop::always_runs(const Block& block) const { return block.dominates(&latch()); }

inline bool Loop::contains(const Block* block) const {
  const Loop* inner = block->loop;
  while (inner != nullptr && inner->depth > depth) inner = inner->parent;
  return inner == this;
}

void add_edge(Block& from, Block& to);

// Whether `first` has always run by the time that `second` does.
bool comes_before(const Node& first, const Node& second);

}  // namespace ijen::ir
