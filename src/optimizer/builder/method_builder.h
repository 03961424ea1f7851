// The graph builder's insides: one MethodBuilder for the method and one for each call that is inlined.
//
// It runs the bytecode abstractly, block by block, and folds as it goes. What it has learned of types and memory
// travels with it into callees, so an object that was just made and stored is still known when it is called.
#pragma once

#include <map>

#include "intrinsics/unsafe_access.h"
#include "object/known.h"
#include "optimizer/builder/builder.h"
#include "optimizer/builder/flow.h"
#include "optimizer/ir/facts.h"
#include "optimizer/ir/proofs.h"
#include "optimizer/profile/profile.h"

namespace ijen::ir {

using Bytecode = ijen::Op;

// A point of the program that control reaches, with the open block that ends there.
struct Path {
  Block* block = nullptr;    // Null if control does not get here.
  std::vector<Node*> slots;  // Locals, then operands. The second slot of a long or a double is null.
  std::vector<Node*> locks;  // As in a FrameState.
  Facts facts;

  explicit operator bool() const { return block != nullptr; }
};

struct Compilation {
  Graph& graph;
  Broker& broker;
  const OptimizeRequest& request;
  bool prunes;  // Whether code that has never run is left out.
  const char* refusal = nullptr;
  std::map<Method*, BytecodeFlow> flows = {};
  size_t inlined_bytes = 0;
  double most_allocations = 0;  // The highest frequency of a New so far.
};

// The `value` of a Round node.
enum class Rounding : uint8_t { ToNearest = 0, Down = 1, Up = 2 };

class MethodBuilder {
 public:
  static void parse_root(Compilation& compilation);

 private:
  using Slots = std::vector<Node*>;

  MethodBuilder(Compilation& compilation, Method& method, const BytecodeFlow& flow, MethodBuilder* caller);

  // parser.cpp: nodes, paths and states.
  Node* append(Node* node);
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.make(op, type, inputs)); }
  Node* select(Test test, Node* a, Node* b, Node* if_so, Node* if_not);
  // 1 if the test holds, and otherwise 0.
  Node* as_boolean(Test test, Node* a, Node* b);
  Node* narrow(Node* value, BasicType type);
  Node* pop(Type type);
  void push(Node* value);
  void refuse(const char* why);

  BytecodeFlow::Locals kept_at(Bci bci) const;  // Those that are live, or that a debugger may ask for.
  FrameState* make_state(Bci bci, std::span<Node* const> slots);
  FrameState* state_before();
  bool may_guess(DeoptReason reason) const { return !profile_.has_failed(state_bci_, reason); }
  // A check that the language demands. Once it has failed, it is known to, and failing no longer discards the code.
  DeoptReason check_reason(DeoptReason reason) const { return may_guess(reason) ? reason : DeoptReason::Expected; }
  // Gives its proof, or null if control does not get past it.
  Node* guard(Test test, Node* a, Node* b, DeoptReason reason);
  void deoptimize(DeoptReason reason);
  // Goes on where the test fails, and gives the path on which it holds.
  Path split(Test test, Node* a, Node* b, double probability);
  void note_passed(Path& path, Test test, Node* a, Node* b);
  Node* merge_values(Block& block, std::span<Node* const> inputs);
  void merge(std::vector<Path>& paths);
  void set_aside(std::vector<Path>& paths);

  // proofs.cpp
  auto adder() {
    return [this](Node* node) { return add(node); };
  }
  // The proof that serves for anything, and pins its users where they are.
  Node* reached() { return append(graph_.make(Op::Reached, Type::Proof)); }
  Node* proof_of_non_null(Node* object);
  Node* cast(Node* value, Class* klass, Node* proof) { return ir::cast(graph_, value, klass, proof, adder()); }
  // For a value that is known to be such an instance, from a test or from the verifier.
  Node* known_as(Node* value, Class& klass);
  // For a value whose type nothing in sight has checked.
  Node* trusted_as(Node* value, Class* klass);
  void learn_type(Node* value, KnownType type, Node* proof = nullptr);

  // control.cpp
  void parse_blocks();
  void enter_loop(size_t number);
  void close_loop(size_t number);
  void parse_block();
  void jump(Path path, Bci target);
  std::optional<Bytecode> take_following_branch();
  // How often the current branch was taken, and not.
  std::pair<double, double> branch_counts() const;
  void branch(Test test, Node* a, Node* b);
  void parse_branch(Bytecode op);
  void parse_switch();
  void parse_return(Bytecode op);
  Node* make_with_optional_input(Op op, Node* input);
  void publish_final_fields();
  void lock(Node* object, Bci resume_at);
  void unlock(Node* object);
  bool is_handler_in_use(Bci handler) const;
  bool has_handler_in_use() const;
  void throw_from_here(Node* exception, bool needs_unwinder = false);

  // instructions.cpp
  void parse_instruction(Bytecode op);
  void parse_arithmetic(Bytecode op);
  void parse_constant();

  // objects.cpp
  Node* make_access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
                    std::initializer_list<Node*> inputs);
  // Gives the access, or the value that a load is known to give.
  Node* add_access(Node* access, Node* in_bounds = nullptr);
  // Makes and adds a plain access.
  Node* access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
               std::initializer_list<Node*> inputs, Node* in_bounds = nullptr);
  Node* access_field(Op op, const Field& field, std::initializer_list<Node*> inputs);
  Node* load_metadata(Node* klass, size_t offset, BasicType type = BasicType::Int);
  Node* load_class(Node* object);
  Node* load_length(Node* array);
  Node* load_field(Node* holder, const Field& field);
  // `type` is a part of that descriptor of `user`.
  KnownType declared_type(Class& user, PoolIndex descriptor, std::string_view type);
  Node* class_constant(Class& klass) { return graph_.class_constant(broker_.keep(klass)); }
  KnownType type_of(const Node* value) const { return path_.facts.type_of(value); }
  bool check_null(Node* object) {
    return guard(Relation::Ne, object, graph_.null(), check_reason(DeoptReason::Null)) != nullptr;
  }
  // As guard().
  Node* check_element(Node* array, Node* index);
  // Each gives the value with what it has proved.
  Node* check_array_store(Node* array, Node* value);
  // `has_class` is needed if `klass` is that of an array's elements; see proofs.h.
  Node* check_cast(Node* object, Node* klass, Node* has_class = nullptr);
  void guess_type(Node* object);
  Class* resolved_class();
  Node* allocate(Class& klass);
  // Before a node through which an object may escape.
  void add_checkpoint();
  Node* allocate_array(Class& klass, Node* length);
  void parse_field_access(Bytecode op);
  void parse_array_access(Bytecode op);
  void parse_allocation(Bytecode op);
  void parse_instanceof();
  void test_instance(Node* object, Node* klass, std::vector<Path>& yes, std::vector<Path>& no);

  // calls.cpp. Each leaves the result on the stack.
  void parse_call(Bytecode op);
  void call_linked(Bytecode op, Slots& arguments);
  void call_primitive(Method& primitive, Slots& arguments);
  void trust_arguments(Method& target, Slots& arguments);
  void call_overridable(Method& resolved, Class* referenced, const Slots& arguments, std::optional<SeenReceivers> seen);
  bool call_by_profile(Method& resolved, Class* referenced, const Slots& arguments, const SeenReceivers& seen);
  void call_direct(Method& target, Slots arguments);
  void emit_call(Method& target, Dispatch dispatch, const Slots& arguments);
  const BytecodeFlow* flow_for_inlining(Method& target, const Slots& arguments);
  void inline_call(Method& target, const BytecodeFlow& flow, const Slots& arguments);
  Type result_type() const { return ir::type_of(file_.use(instruction().pool_index()).type); }

  // The NODES column of intrinsics/table.def. Each `build_` function is false if it has done nothing, and a call is
  // needed.
  bool try_intrinsic(Method& target, const Slots& arguments);
  bool result_is(Node* value);

  // intrinsics.cpp: objects, references, threads and strings.
  bool build_object_constructor(const Slots& arguments);
  bool build_get_class(const Slots& arguments);
  bool build_identity_hash(Method& target, const Slots& arguments);
  bool build_reference_get(const Slots& arguments);
  bool build_refers_to(const Slots& arguments);
  bool build_reachability_fence(const Slots& arguments);
  bool build_is_compile_constant(const Slots& arguments);
  bool build_current_thread(Method& target);
  bool build_get_char(const Slots& arguments);
  bool build_put_char(const Slots& arguments);

  // number_intrinsics.cpp
  bool build_unary(Op op, const Slots& arguments);
  bool build_binary(Op op, const Slots& arguments);
  bool build_count_bits(Op op, const Slots& arguments);
  bool build_abs(const Slots& arguments);
  bool build_round(Rounding rounding, const Slots& arguments);
  bool build_fma(const Slots& arguments);
  bool build_check_index(const Slots& arguments);
  bool build_value_of(Method& target, KnownField<Ref<ObjectArray>> cache_field, const Slots& arguments);

  // array_intrinsics.cpp
  bool build_array_copy(Method& target, const Slots& arguments);
  bool build_array_clone(Method& target, const Slots& arguments);
  bool build_new_array(const Slots& arguments);
  Class* array_class_of_copy(Node* from, Node* to);
  void speculate_on_copyable(Node* from, Node* to, Class& klass);
  void call_if_long(Method& target, const Slots& arguments, Node* count, std::vector<Path>& results);
  void copy_elements(BasicType type, std::span<Node* const> operands);

  // class_intrinsics.cpp
  bool build_caller_class();
  bool build_cast(const Slots& arguments);
  bool build_is_instance(const Slots& arguments);
  bool build_is_assignable_from(const Slots& arguments);
  bool build_is_array(const Slots& arguments);
  bool build_is_primitive(const Slots& arguments);
  bool build_is_interface(const Slots& arguments);
  Class* class_in_mirror(const Node* mirror);
  Node* load_class_in_mirror(Node* mirror);

  // unsafe_intrinsics.cpp
  bool build_fence(MemoryOrder order);
  bool build_allocate_instance(const Slots& arguments);
  bool build_unsafe_access(const UnsafeAccess& unsafe, const Slots& arguments);
  Node* add_raw_access(Op op, const UnsafeAccess& unsafe, std::initializer_list<Node*> inputs);

  Instruction instruction() const { return {code_, bci_}; }

  Compilation& compilation_;
  Graph& graph_;
  Broker& broker_;
  Method& method_;
  Class& holder_;
  const ClassFile& file_;
  const uint8_t* code_;
  const BytecodeFlow& flow_;
  const Profile& profile_;
  const int local_count_;
  MethodBuilder* caller_;
  FrameState* caller_state_ = nullptr;
  Node* new_receiver_ = nullptr;    // The receiver, if a caller in this compilation has allocated it.
  int depth_ = 0;                   // Of inlining, not counting what the JDK forces.
  double frequency_per_count_ = 0;  // 0 if there is no profile.

  Path path_;
  size_t block_number_ = 0;
  Bci bci_{0};
  // Where deoptimization resumes: before the current instruction, or the one that it is fused with.
  Bci state_bci_{0};
  Slots popped_;
  size_t slots_untouched_ = 0;
  FrameState* state_before_ = nullptr;

  std::vector<std::vector<Path>> incoming_;
  struct OpenLoop {
    Block* header = nullptr;
    Slots phis;  // By slot.
    size_t lock_count = 0;
  };
  std::map<size_t, OpenLoop> loops_;
  std::vector<Path> returns_;  // Each has only the result in its slots.
};

}  // namespace ijen::ir
