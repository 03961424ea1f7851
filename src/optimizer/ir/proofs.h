// Why an access is safe, as data flow.
//
// A load or a division may fault, or forge a reference, unless certain tests have passed. So each such test gives a
// value of the type Proof, and whatever relies on the test names that value among its `proofs`. No node can come before
// a value that it uses. A pass may therefore move anything whose inputs and proofs are at hand.
//
//   %checked:proof = Guard.ne %point null
//   %x:int = Load Point.x %point defined=%checked
//
// A field's load has no test of the object's class beside it: the verifier has seen a cast, perhaps far away. So a cast
// gives a Cast node, which is the same reference with the proof attached. That travels through locals, phis and memory
// to the load, which takes the proof from it. A reference that is no Cast has the type that its users expect wherever
// it exists. A handler gets its exception as a Cast too.
//
// One test needs a proof itself. A store's check reads the class of the array's elements, which another object lacks.
// It names the array's length as its proof, since no length is loaded before its object is known to be an array.
//
// The pass `forget-proofs` removes them all, once nothing more will be moved.
#pragma once

#include "optimizer/ir/simplify.h"

namespace ijen::ir {

inline Node* without_casts(Node* value) {
  while (value->is(Op::Cast)) value = resolved(value->input(0));
  return value;
}

inline bool needs_divisor_proof(const Node& node) {
  return (node.is(Op::Div) || node.is(Op::Rem)) && !is_floating(node.type);
}

// Unsafe's loads never move, and metadata can always be read.
inline bool needs_object_proof(const Node& node) {
  return node.is(Op::Load) && (node.addressing == Addressing::Field || node.addressing == Addressing::Element);
}

// A proof of all that either proves. Null is a proof of nothing, as an operand and as the result.
Node* both(Graph& graph, Node* first, Node* second, AddNode add);

// The one of two proofs that proves all that both do, or null if both are needed.
Node* one_for_both(Node* first, Node* second);

// The proof for what holds at a merge because it holds on each way there, though for different reasons. It is added to
// the merge's block when it is first asked for.
class MergeProof {
 public:
  MergeProof(Graph& graph, Block& merge) : graph_(graph), merge_(merge) {}
  Node* operator()();

 private:
  Graph& graph_;
  Block& merge_;
  Node* reached_ = nullptr;
};

// `value` as an instance of `klass`, for that reason. With a null `klass`, it is some type that the user knows.
Node* cast(Graph& graph, Node* value, Class* klass, Node* proof, AddNode add);
// One Cast for casts of one reference that meet in a block, with a phi of their proofs.
Node* merge_casts(Graph& graph, Block& merge, std::span<Node* const> casts);
// Whether the value's own definition shows all that the Cast would.
bool is_needless(const Node& cast);

// Makes the node use references in place of their Casts, unless it passes them on. A load takes over their proofs.
void absorb_casts(Graph& graph, Node& node, AddNode add);

// What stands for a load of memory that is known to hold `known`.
Node* forwarded(Graph& graph, const Node& load, Node* known, AddNode add);

}  // namespace ijen::ir
