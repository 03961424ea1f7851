// A node is one operation, and also the value that the operation gives.
//
// One structure serves all operations, so most of its fields mean something only for a few. ops.def says which.
#pragma once

#include <span>

#include "code/address_map.h"
#include "code/optimized_info.h"
#include "object/class.h"
#include "optimizer/ir/memory.h"
#include "optimizer/ir/operations.h"
#include "optimizer/ir/relation.h"

namespace ijen::ir {

struct Block;
struct Node;

// What is known of a reference. If it is not null, it is an instance of `klass`.
struct KnownType {
  Class* klass = nullptr;
  bool exact = false;  // It is not an instance of a subclass.
  bool non_null = false;
  // It is declared as an Object or an interface, so it has no field or element until a test says so.
  bool is_opaque = false;

  bool is_within(const Class& other) const { return klass != nullptr && klass->is_subtype_of(other); }
  bool operator==(const KnownType&) const = default;
};

class ReasonSet {
 public:
  bool has(DeoptReason reason) const { return (bits_ & bit_of(reason)) != 0; }
  void add(DeoptReason reason) { bits_ |= bit_of(reason); }

 private:
  static uint32_t bit_of(DeoptReason reason) { return uint32_t{1} << static_cast<int>(reason); }

  uint32_t bits_ = 0;
};

// The interpreter's view of a method at one instruction, from which deoptimization rebuilds its frame.
struct FrameState {
  Method* method;
  Bci bci;
  uint16_t lock_count;
  FrameState* caller;  // If the method was inlined: the caller's state at the call, with the arguments gone.
  // Locals, operands, then locks. Null is a dead slot, or a lock that is certainly on the thread's lock stack.
  std::span<Node*> values;
  uint16_t method_number = 0;  // Its place among the methods that are part of the code.
  uint32_t visited = 0;        // See for_each_unvisited_value().
  ReasonSet failed = {};       // At the start of a loop: the speculations about that loop which have failed before.
};

// Visits the values of a frame state and of its callers' states.
template <class Visit>
void for_each_value(const FrameState* state, Visit visit) {
  for (; state != nullptr; state = state->caller) {
    for (Node*& value : state->values) {
      if (value != nullptr) visit(value);
    }
  }
}

// Many nodes share a state, and many states a caller. This skips those that it has seen with the same `mark`, which
// comes from Graph::new_visit().
template <class Visit>
void for_each_unvisited_value(FrameState* state, uint32_t mark, Visit visit) {
  for (; state != nullptr && state->visited != mark; state = state->caller) {
    state->visited = mark;
    for (Node*& value : state->values) {
      if (value != nullptr) visit(value);
    }
  }
}

struct SwitchCase {
  int32_t key;
  uint32_t successor;
};

// A field or an element of a virtual object.
struct VirtualField {
  int32_t offset;
  BasicType type;
};

enum class Dispatch : uint8_t { Direct, Virtual, Interface };

// The tests that a node relies on; see proofs.h. Each is null where none is needed.
struct Proofs {
  Node* defined = nullptr;    // That the object is not null, or the divisor not zero.
  Node* in_bounds = nullptr;  // That the index is within the array.
  Node* typed = nullptr;      // That the object has the field, or is such an array.
};

struct Node {
  Op op;
  Type type;
  Test test;
  BasicType memory_type = BasicType::Void;
  Addressing addressing = Addressing::Field;
  MemoryOrder order = MemoryOrder::Plain;
  Dispatch dispatch = Dispatch::Direct;
  DeoptReason reason = DeoptReason::Expected;
  bool elidable : 1 = false;            // A Lock or an Unlock whose object the frame states name.
  bool resumes_past_test : 1 = false;   // A Guard whose state is right only if it fails.
  bool is_never_negative : 1 = false;   // A Phi that is a loop's counter.
  bool is_class : 1 = false;            // A Constant that is the address of a class, which differs between runs.
  bool peeks_at_weak : 1 = false;       // A Load of a Reference's referent, which is only to be compared.
  bool may_be_weak : 1 = false;         // A Load that may be of a Reference's referent, for the program to keep.
  bool fills_trace : 1 = false;         // A Call that only fills in the stack trace of its first input, and gives that.
  bool is_known_to_escape : 1 = false;  // An allocation that escape analysis need not try again.
  uint8_t stable_dimensions = 0;        // Of an Object: how many levels of elements are constant once they are set.
  uint8_t lanes = 0;                    // Of a node that works on vectors.
  BasicType lane_type = BasicType::Void;
  uint32_t id = 0;
  Origin origin;  // For profilers. It is unknown if a pass has made the node, unless that replaces another.
  uint32_t alias = alias::kImmutable;
  int64_t value = 0;  // The bits of an Int or a Float are sign-extended.
  KnownType known;    // What the node's own definition shows. Facts has what tests have shown.
  std::span<Node*> inputs;
  Proofs proofs;
  FrameState* state = nullptr;      // Where the interpreter takes over, if the node can deoptimize or reach the VM.
  std::span<Node*> virtual_states;  // One for each virtual object that `state` can reach.
  Block* block = nullptr;
  Node* replacement = nullptr;  // See Graph::settle().
  Method* method = nullptr;
  Class* holder = nullptr;  // Of the field that a Load reads, if Java code names it.
  std::span<const SwitchCase> cases;
  std::span<const VirtualField> fields;

  Node* operator[](size_t index) const { return inputs[index]; }
  Node* input(size_t index) const { return inputs[index]; }
  Effect effect() const { return effect_of(op); }
  bool is(Op other) const { return op == other; }
  bool is_pure() const { return effect() == Effect::Pure; }
  bool is_constant() const { return op == Op::Constant; }
  bool is_constant(int64_t bits) const { return op == Op::Constant && value == bits; }
  bool is_with_constant(Op other) const { return op == other && inputs[1]->is_constant(); }
  bool is_test() const { return op == Op::Guard || op == Op::Branch || op == Op::Passed || op == Op::Select; }
  bool has_relation() const { return is_test() || op == Op::CompareLanes; }
  bool is_allocation() const { return op == Op::New || op == Op::NewArray; }
  bool makes_array_of_at_most(int64_t length) const {
    return op == Op::NewArray && inputs.size() == 1 && inputs[0]->is_constant() && inputs[0]->value >= 0 &&
           inputs[0]->value <= length;
  }
  // Whether it is a Guard that has never failed. One that is expected to fail at times must stay where it is.
  bool is_speculative_guard() const { return op == Op::Guard && reason != DeoptReason::Expected; }
  bool may_collect() const {
    return is_allocation() || op == Op::Box || op == Op::BoxVector || op == Op::NewError || op == Op::Lock ||
           op == Op::Poll || op == Op::EntryCheck || op == Op::Call;
  }

  bool is_load_or_store() const { return op == Op::Load || op == Op::Store; }
  bool is_atomic_update() const { return op == Op::CompareExchange || op == Op::Exchange || op == Op::FetchAdd; }
  bool is_field_access() const { return is_load_or_store() && addressing == Addressing::Field; }
  bool is_element_access() const { return is_load_or_store() && addressing == Addressing::Element; }
  bool is_class_load() const {
    return op == Op::Load && addressing == Addressing::Field && value == Object::kClassOffset;
  }
  bool is_length_load() const {
    return op == Op::Load && addressing == Addressing::Field && alias == alias::kImmutable &&
           value == Array::kLengthOffset;
  }
  std::span<Node*> address() const { return inputs.first(input_count(addressing)); }

  // A Load or a Store of a vector may have one after its address, and then touches only those lanes. Null if not.
  Node* access_mask() const {
    const size_t usual_count = address().size() + (op == Op::Store ? 1 : 0);
    return inputs.size() > usual_count ? inputs[address().size()] : nullptr;
  }
  // Whether no load may be moved or reused across it. After an ordered access, other threads' writes must show.
  bool clobbers_memory() const { return alias == alias::kAnything || order != MemoryOrder::Plain; }
  // Whether loads with the alias written_alias() may give something else after it.
  bool writes() const { return op == Op::Store || op == Op::Copy || clobbers_memory(); }
  uint32_t written_alias() const { return clobbers_memory() ? alias::kAnything : alias; }

  // Makes it resume in the interpreter just where `other` would, and for the same reason.
  void deoptimize_like(const Node& other) {
    state = other.state;
    virtual_states = other.virtual_states;
    reason = other.reason;
  }

  // Visits the inputs and the proofs.
  template <class Visit>
  void for_each_operand(Visit visit) {
    for (Node*& operand : inputs) visit(operand);
    for (Node** proof : {&proofs.defined, &proofs.in_bounds, &proofs.typed}) {
      if (*proof != nullptr) visit(*proof);
    }
  }

  // Visits the values that deoptimization needs here, which are not among the inputs.
  template <class Visit>
  void for_each_state_value(Visit visit) const {
    for_each_value(state, visit);
    for (const Node* virtual_state : virtual_states) {
      for (Node*& field : virtual_state->inputs.subspan(1)) visit(field);
    }
  }
};

// Of a node that has a relation.
inline bool compares_floating(const Node& node) {
  const Node& operand = *node[0];
  return is_floating(operand.type == Type::Vector ? type_of(operand.lane_type) : operand.type);
}

// What stands for a node, which is itself unless it has been replaced.
inline Node* resolved(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

inline Class& class_of_constant(const Node* node) {
  return *Meta<Class>::from_bits(static_cast<uint32_t>(node->value));
}

}  // namespace ijen::ir
