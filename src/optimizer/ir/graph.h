// The optimizer's IR: a control-flow graph of blocks, each a list of nodes in SSA form.
//
// Nodes have no use lists. A pass replaces a node by pointing it at its replacement, and Graph::settle() then rewrites
// all inputs at once. Every loop header has two predecessors: the preheader, which only goes there, and the latch.
#pragma once

#include <deque>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "code/optimized_info.h"
#include "object/class.h"

namespace ijen::ir {

enum class Op : uint8_t {
#define IR_OP(id, effect) id,
#include "optimizer/ir/ops.def"
#undef IR_OP
};

enum class Effect : uint8_t { Floats, Pure, Reads, Writes, Pinned, Ends };

constexpr Effect effect_of(Op op) {
  constexpr Effect kEffects[] = {
#define IR_OP(id, effect) Effect::effect,
#include "optimizer/ir/ops.def"
#undef IR_OP
  };
  return kEffects[static_cast<int>(op)];
}

// A pointer into metaspace is an Int.
enum class Type : uint8_t { Void, Int, Long, Float, Double, Ref, Proof, Vector };

// Vectors count, since they are in the same registers.
constexpr bool is_floating(Type type) { return type == Type::Float || type == Type::Double || type == Type::Vector; }
constexpr bool is_wide(Type type) { return type == Type::Long || type == Type::Double; }
constexpr Type type_of(BasicType type) {
  switch (type) {
    case BasicType::Long: return Type::Long;
    case BasicType::Float: return Type::Float;
    case BasicType::Double: return Type::Double;
    case BasicType::Reference: return Type::Ref;
    case BasicType::Void: return Type::Void;
    default: return Type::Int;
  }
}

// Each is next to its negation. The first six are in the order of the if instructions. Subtype is of two classes.
enum class Relation : uint8_t { Eq, Ne, Lt, Ge, Gt, Le, Below, NotBelow, Above, NotAbove, Subtype, NotSubtype };

struct Test {
  Relation relation = Relation::Eq;
  bool if_unordered = false;  // What it gives for NaN.

  constexpr Test() = default;
  constexpr Test(Relation holds, bool for_nan = false) : relation(holds), if_unordered(for_nan) {}
  constexpr Test operator!() const { return {static_cast<Relation>(static_cast<int>(relation) ^ 1), !if_unordered}; }
  // With the operands exchanged. Not for Subtype.
  constexpr Test swapped() const {
    const int code = static_cast<int>(relation);
    return {static_cast<Relation>(code < 2 ? code : ((code - 2) ^ 2) + 2), if_unordered};
  }
};

enum class Addressing : uint8_t {
  Field,     // (object) + `value`
  Element,   // (array, index) + `value`
  Pointer,   // (the Address of an array, index) + `value`
  Raw,       // (object or null, offset)
  Metadata,  // (pointer) + `value`
  Thread,    // () + `value`
};

// Accesses with different aliases never touch the same memory. A field's is the address of its Field, and an array
// element's is its BasicType.
namespace alias {
inline constexpr uint32_t kImmutable = 0;
inline constexpr uint32_t kAnything = 1;  // Also orders all other accesses, as a volatile one does.
inline constexpr uint32_t kUnstable = 2;  // Is read anew each time, but orders nothing.
// One instruction serves both bytes and booleans.
constexpr uint32_t of_elements(BasicType type) {
  return static_cast<uint32_t>(type == BasicType::Boolean ? BasicType::Byte : type);
}
}  // namespace alias

// What is known of a reference. If it is not null, it is an instance of `klass`.
struct KnownType {
  Class* klass = nullptr;
  bool exact = false;
  bool non_null = false;
  // It is declared as an Object or an interface, so it has no field or element until a test says so.
  bool is_opaque = false;

  bool operator==(const KnownType&) const = default;
};

struct Block;
struct Node;

// The interpreter's view at an instruction, from which deoptimization rebuilds its frame.
struct FrameState {
  Method* method;
  Bci bci;
  uint16_t lock_count;
  FrameState* caller;  // At its call, with the arguments gone.
  // Locals, operands, then locks. Null is a dead slot, or a lock that is certainly on the thread's lock stack.
  std::span<Node*> values;
  uint32_t visited = 0;
};

struct SwitchCase {
  int32_t key;
  uint32_t successor;
};

struct SnapshotField {
  int32_t offset;
  BasicType type;
};

enum class Dispatch : uint8_t { Direct, Virtual, Interface };

// The tests that a node relies on; see proofs.h. Each is null where none is needed.
struct Proofs {
  Node* defined = nullptr;    // That the object is not null, or the divisor not zero.
  Node* in_bounds = nullptr;  // That the index is.
  Node* typed = nullptr;      // That the object has the field, or is such an array.
};

struct Node {
  Op op;
  Type type;
  Test test;
  BasicType memory_type = BasicType::Void;
  Addressing addressing = Addressing::Field;
  Dispatch dispatch = Dispatch::Direct;
  DeoptReason reason = DeoptReason::Expected;
  bool elidable = false;           // A Lock or an Unlock whose object the frame states name.
  bool resumes_past_test = false;  // A Guard whose state is right only if it fails.
  bool is_never_negative = false;  // A Phi.
  bool is_class = false;           // A Constant that is the address of a class, which differs between runs.
  bool may_be_weak = false;        // A Load that may be of a Reference's referent, for the program to keep.
  uint8_t stable_dimensions = 0;   // Of an Object: how many levels of elements are constant once they are set.
  uint8_t lanes = 0;
  BasicType lane_type = BasicType::Void;
  uint32_t id = 0;
  uint32_t alias = alias::kImmutable;
  int64_t value = 0;  // An Int or a Float is sign-extended.
  KnownType known;
  std::span<Node*> inputs;
  Proofs proofs;
  FrameState* state = nullptr;
  std::span<Node*> snapshots;
  Block* block = nullptr;
  Node* replacement = nullptr;
  Method* method = nullptr;
  const Class* holder = nullptr;  // Of the field that a Load reads, if Java code names it.
  std::span<const SwitchCase> cases;
  std::span<const SnapshotField> fields;

  Node* operator[](size_t index) const { return inputs[index]; }
  Effect effect() const { return effect_of(op); }
  bool is(Op other) const { return op == other; }
  bool is_constant(int64_t bits) const { return op == Op::Constant && value == bits; }
  bool is_test() const { return op == Op::Guard || op == Op::Branch || op == Op::Passed || op == Op::Select; }
  bool is_allocation() const { return op == Op::New || op == Op::NewArray; }
  bool may_collect() const {
    return is_allocation() || op == Op::Box || op == Op::Lock || op == Op::Poll || op == Op::EntryCheck ||
           op == Op::Call;
  }
  // Whether it may change what a load with its alias gives.
  bool writes() const { return op == Op::Store || op == Op::Copy || clobbers_memory(); }
  bool is_class_load() const {
    return op == Op::Load && addressing == Addressing::Field && value == Object::kClassOffset;
  }
  bool is_length_load() const {
    return op == Op::Load && addressing == Addressing::Field && alias == alias::kImmutable &&
           value == Array::kLengthOffset;
  }
  size_t address_inputs() const {
    return addressing == Addressing::Thread                                        ? 0
           : addressing == Addressing::Field || addressing == Addressing::Metadata ? 1
                                                                                   : 2;
  }
  // Whether no load may be moved or reused across it.
  bool clobbers_memory() const { return alias == alias::kAnything; }

  // The inputs and the proofs.
  template <class Visit>
  void for_each_operand(Visit visit) {
    for (Node*& input : inputs) visit(input);
    for (Node** proof : {&proofs.defined, &proofs.in_bounds, &proofs.typed}) {
      if (*proof != nullptr) visit(*proof);
    }
  }

  // The values that deoptimization needs here; not the inputs.
  template <class Visit>
  void for_each_state_value(Visit visit) const {
    for (FrameState* frame = state; frame != nullptr; frame = frame->caller) {
      for (Node*& held : frame->values) {
        if (held != nullptr) visit(held);
      }
    }
    for (const Node* snapshot : snapshots) {
      for (Node*& field : snapshot->inputs.subspan(1)) visit(field);
    }
  }
};

inline Node* resolved(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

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
  std::span<Node*> loop_entry_snapshots;

  // From Graph::analyze().
  Block* dominator = nullptr;
  Loop* loop = nullptr;  // The innermost.
  uint32_t dominator_depth = 0;

  Node& last() const { return *nodes.back(); }
  bool is_loop_header() const { return loop != nullptr && loop->header == this; }
  bool dominates(const Block* other) const {
    while (other->dominator_depth > dominator_depth) other = other->dominator;
    return other == this;
  }
  size_t index_of_predecessor(const Block* predecessor) const;
  void append(Node* node);
  void insert_before_last(Node* node);
  // With that edge's inputs of the phis.
  void remove_predecessor(const Block* predecessor);
};

inline Block& Loop::preheader() const { return *header->predecessors[0]; }
inline Block& Loop::latch() const { return *header->predecessors[1]; }
inline bool Loop::contains(const Block* block) const {
  const Loop* inner = block->loop;
  while (inner != nullptr && inner->depth > depth) inner = inner->parent;
  return inner == this;
}

void add_edge(Block& from, Block& to);

class Graph {
 public:
  std::vector<Block*> blocks;  // The entry is first. After analyze(): each after its dominator, and loops in one piece.
  std::deque<Loop> loops;      // Inner before outer.
  bool has_proofs = true;

  Block* new_block(double frequency);
  // In no block yet.
  Node* make(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return make(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* make(Op op, Type type, std::span<Node* const> inputs);
  Node* clone(const Node& node);
  Node* constant(Type type, int64_t bits);
  Node* int_constant(int32_t number) { return constant(Type::Int, number); }
  Node* null() { return constant(Type::Ref, 0); }
  Node* needless_proof() { return constant(Type::Proof, 0); }
  Node* class_constant(Class& klass);
  FrameState* new_state(const FrameState& state);
  uint32_t node_count() const { return node_count_; }

  template <class T>
  std::span<T> copy(std::span<const T> items) {
    auto* first = static_cast<T*>(memory_.allocate(items.size_bytes() + 1, alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  // Rewrites every use of a replaced node, and takes such nodes out of their blocks.
  void settle();
  // Drops unreachable blocks, and finds the order, the dominators and the loops.
  void analyze();
  // A fresh mark for FrameState::visited.
  uint32_t new_visit() { return ++visit_; }

 private:
  std::pmr::monotonic_buffer_resource memory_{64 * KiB};
  std::deque<Block> all_blocks_;
  std::unordered_map<int64_t, Node*> constants_[static_cast<int>(Type::Proof) + 1];
  std::unordered_map<const Class*, Node*> class_constants_;
  uint32_t node_count_ = 0;
  uint32_t visit_ = 0;
};

inline Class& class_of_constant(const Node* node) {
  return *Meta<Class>::from_bits(static_cast<uint32_t>(node->value));
}

// By id, with those in frame states.
std::vector<uint32_t> count_uses(const Graph& graph);

std::string to_text(const Graph& graph);
// Fills an empty graph, or gives what is wrong with the text. It names no classes or methods.
std::string read_text(Graph& graph, std::string_view text);
// What is wrong with an analyzed graph, or nothing.
std::string check(const Graph& graph);

}  // namespace ijen::ir
