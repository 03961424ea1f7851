// The optimizer's IR: a control-flow graph of blocks (block.h), each a list of nodes (node.h) in SSA form.
//
// The graph owns all of them, and frees them together. A node does not know its users (see uses.h). To replace one, a
// pass points it at its `replacement`, and Graph::settle() then rewrites all inputs at once.
#pragma once

#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "optimizer/ir/block.h"
#include "optimizer/ir/budget.h"
#include "optimizer/ir/node.h"

namespace ijen::ir {

class Graph {
 public:
  mutable Budget budget;

  // The entry is first. After analyze(), each block comes after its dominator, and each loop is in one piece.
  std::vector<Block*> blocks;
  std::deque<Loop> loops;    // An inner loop comes before the loop that it is in.
  bool is_thorough = false;  // The code is hot enough for the passes to take more time.
  bool has_proofs = true;    // Until the pass forget-proofs.
  Origin origin;             // That of each new node, while the builder is at work.
  std::vector<InlinedCall> inlined_calls;

  Block* new_block(double frequency);
  // Ends `from` with a jump to `to`.
  void add_goto(Block& from, Block& to);
  // The same, but `from` takes the place of an earlier predecessor of `to`, with its inputs of the phis.
  void add_goto_in_place_of(Block& from, Block& to, const Block& earlier);

  // Takes the Goto from the end of a block, so that more can be added. The successor still lists the block.
  static void reopen(Block& block);

  // These give nodes that are in no block yet.
  Node* make(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return make(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* make(Op op, Type type, std::span<Node* const> inputs);
  Node* make_test(Op op, Type type, Test test, std::initializer_list<Node*> inputs);
  Node* make_narrow(Node* value, BasicType type);
  // Of values like that one.
  Node* make_phi_like(const Node& value, std::span<Node* const> inputs);
  Node* clone(const Node& node);

  // Equal constants are one node, so they can be compared as pointers.
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int32_t number) { return constant(Type::Int, number); }
  Node* long_constant(int64_t number) { return constant(Type::Long, number); }
  Node* floating_constant(Type type, double number);
  Node* null() { return constant(Type::Ref, 0); }
  Node* needless_proof() { return constant(Type::Proof, 0); }
  Node* class_constant(Class& klass);

  FrameState* new_state(const FrameState& state);
  // How many have ever been made, which is more than any id.
  uint32_t node_count() const { return node_count_; }

  // Gives a copy that lives as long as the graph.
  template <class T>
  std::span<T> copy(std::span<const T> items) {
    const size_t size = items.size_bytes() + 1;  // The allocator must not be asked for nothing.
    auto* first = static_cast<T*>(memory_.allocate(size, alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  // Rewrites every use of a replaced node. Takes such nodes out of their blocks, and those whose `block` has changed.
  void settle();
  // Drops unreachable blocks, and finds the order, the dominators and the loops.
  void analyze();
  // A fresh mark for for_each_unvisited_value().
  uint32_t new_visit() { return ++visit_; }

 private:
  std::pmr::monotonic_buffer_resource memory_{64 * KiB, &budget};
  std::deque<Block> all_blocks_;
  std::unordered_map<int64_t, Node*> constants_[static_cast<int>(Type::Vector)];  // By type. None is a vector.
  std::unordered_map<const Class*, Node*> class_constants_;
  uint32_t node_count_ = 0;
  uint32_t visit_ = 0;
};

// The number in a Constant of type Float or Double.
double floating_value(const Node* constant);

}  // namespace ijen::ir
