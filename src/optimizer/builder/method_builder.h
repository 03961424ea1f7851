// The graph builder's insides: one MethodBuilder for the method, and one more for each call that is inlined.
//
// It runs the bytecode abstractly, block by block. Where the interpreter would have a value in a local or on the
// operand stack, the builder has the node that computes it. It folds as it goes, and what it has learned of types and
// memory travels with it into callees, so an object that was just made and stored is still known when it is called.
//
// Any step may find that control goes no further, because a guard must fail or the method is refused. `path_` is then
// false, and the functions that add nodes do nothing.
#pragma once

#include <algorithm>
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

// What the builders of one graph share.
struct Compilation {
  Graph& graph;
  Broker& broker;
  const OptimizeRequest& request;
  bool prunes;  // Whether code that has never run is left out.
  const char* refusal = nullptr;
  std::map<Method*, BytecodeFlow> flows = {};
  std::optional<double> trial_frequency = {};  // Only a trial has one; see build_trial().
  size_t inlined_bytes = 0;
  std::vector<float> new_objects = {};  // By id: how often the object is made, if the value may be a new one.
};

// What a trial of inlining takes things to cost, in instructions.
inline constexpr double kCostOfLoad = 1, kCostOfTest = 2, kCostOfDispatch = 10, kCostOfCall = 16, kCostOfObject = 24;

// The `value` of a Round node.
enum class Rounding : uint8_t { ToNearest = 0, Down = 1, Up = 2 };

// Only code that the verifier has not seen can be refused for the first reason.
inline constexpr const char* kUnverifiable = "its code would not pass verification";
inline constexpr const char* kUnbalanced = "its monitors or operands are not balanced";

class MethodBuilder {
 public:
  static void build_root(Compilation& compilation);

 private:
  using Slots = std::vector<Node*>;

  struct OpenLoop {
    Block* header = nullptr;
    Slots phis;  // By slot.
    size_t lock_count = 0;
  };
  // How often a branch has gone each way. A count is 0 only if that way may be left out.
  struct BranchCounts {
    double taken;
    double not_taken;
    DeoptReason reason = DeoptReason::Unreached;  // For leaving a way out.
  };
  struct SeenClasses {
    std::vector<ClassHistogram::Counted> classes;  // The commonest is first.
    double total_count;
    bool are_all;  // The code may speculate that no other class comes.
    DeoptReason reason;
  };
  class VectorCall;

  // method_builder.cpp: nodes, the operand stack, frame states and guards.
  MethodBuilder(Compilation& compilation, Method& method, const BytecodeFlow& flow, MethodBuilder* caller);
  Node* append(Node* node);
  // Each of these simplifies a pure node, appends what is left of it, and gives its value.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs) { return add(graph_.make(op, type, inputs)); }
  Node* select(Test test, Node* a, Node* b, Node* if_so, Node* if_not);
  Node* as_boolean(Test test, Node* a, Node* b);  // 1 if the test holds, and otherwise 0.
  Node* narrow(Node* value, BasicType type);
  Node* pop_slot();
  Node* pop(Type type);
  void push(Node* value);
  void refuse(const char* why);
  // Clears the locals that are not live there, unless a debugger may ask for them.
  void clear_dead_locals(Slots& slots, Bci bci) const;
  FrameState* make_state(Bci bci, Slots slots);
  // The state in which the interpreter would run the current instruction again.
  FrameState* state_before();
  // False if such a speculation has failed at this instruction before.
  bool may_speculate(DeoptReason reason) const { return !profile_.has_failed(state_bci_, reason); }
  // Whether cases that the profile has never seen may be left out.
  bool may_prune(DeoptReason reason) const { return compilation_.prunes && may_speculate(reason); }
  // For a check that the language demands. Once it is known to fail at times, failing does not discard the code.
  DeoptReason check_reason(DeoptReason reason) const { return may_speculate(reason) ? reason : DeoptReason::Expected; }
  // Gives its proof, or null if control does not get past it.
  Node* guard(Test test, Node* a, Node* b, DeoptReason reason);
  void deoptimize(DeoptReason reason);

  // entry.cpp
  Node* receive(Op op, int slot, Type type);
  void receive_parameters();
  void receive_osr_locals(Bci osr_bci);
  void build_entry();

  // paths.cpp
  // Goes on where the test fails, and gives the path on which it holds.
  Path split(Test test, Node* a, Node* b, double probability);
  void note_passed(Path& path, Test test, Node* a, Node* b);
  // Each of these ends the current path, so that it can be taken up again later.
  Path take_path() { return std::exchange(path_, {}); }
  void set_aside(std::vector<Path>& paths);
  // Goes on where they all meet, and empties the list.
  void merge(std::vector<Path>& paths);
  // The same, with a boolean on the stack that tells which way control has come.
  void merge_answers(std::vector<Path>& yes, std::vector<Path>& no);
  Node* merge_values(Block& block, std::span<Node* const> inputs);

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
  KnownType type_of(const Node* value) const { return path_.facts.type_of(value); }
  // `type` is a part of that descriptor of `user`.
  KnownType declared_type(Class& user, PoolIndex descriptor, std::string_view type);

  // blocks.cpp
  const BytecodeFlow::Block& current_block() const { return flow_.blocks()[block_number_]; }
  void build_blocks();
  void build_block();
  double frequency_of_loop(double of_entry) const;
  void open_loop();
  FrameState* make_loop_state();
  void close_loop(const OpenLoop& loop, std::vector<Path>& back_edges);
  void jump(Path path, Bci target);

  // branches.cpp
  // The next instruction, if it is in this block and compares an int with zero.
  std::optional<Instruction> following_branch() const;
  BranchCounts counts_of(Instruction branch) const;
  void branch(Test test, Node* a, Node* b);
  void build_branch(Bytecode op);
  void build_comparison(Type type, int result_for_nan);
  void build_switch();

  // exits.cpp: returns, monitors and exceptions.
  bool is_synchronized() const { return method_.is(acc::kSynchronized); }
  size_t own_lock_count() const { return is_synchronized() ? 1 : 0; }
  Node* make_with_optional_input(Op op, Node* input);
  void build_return(Bytecode op);
  void publish_final_fields();
  void lock(Node* object, Bci resume_at);
  void lock_method();
  void unlock(Node* object);
  void unlock_method();
  bool is_handler_in_use(Bci handler) const;
  bool has_handler_in_use() const;
  void build_throw(Node* exception);
  void throw_from_here(Node* exception);
  void try_handler(const ExceptionHandler& handler, Node* exception);
  void throw_in_caller(Node* exception);
  void leave_to_unwinder(Node* exception);

  // checks.cpp: the checks that the language demands, and the exceptions that they raise.
  // Gives the proof that the test holds, or null if control does not get past it.
  Node* check(Test test, Node* a, Node* b, DeoptReason reason, KnownClass error,
              std::initializer_list<Node*> details = {});
  Node* raise_unless(Test test, Node* a, Node* b, Class& error, std::initializer_list<Node*> details);
  Class* raisable(KnownClass error);
  // Of an operand of the current instruction. False if control does not get past it.
  bool check_null(Node* object) {
    return check(Relation::Ne, object, graph_.null(), DeoptReason::Null, KnownClass::NullPointerException) != nullptr;
  }
  // For a null that would be met in a method which the graph does not show. The interpreter calls that.
  bool check_null_in_callee(Node* object) {
    return guard(Relation::Ne, object, graph_.null(), check_reason(DeoptReason::Null)) != nullptr;
  }
  void check_array_length(Node* length);
  double probability_of_throw() const;
  bool may_defer_trace(const Method& target, const Slots& arguments) const;

  // instructions.cpp
  void build_instruction(Bytecode op);
  void build_local_access(Bytecode op);
  void build_shuffle(Bytecode op);
  void build_constant();
  void build_arithmetic(Op op, Type type);

  // accesses.cpp
  Node* make_access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
                    std::initializer_list<Node*> inputs);
  // Gives the access, or the value that a load is known to give.
  Node* add_access(Node* access, Node* in_bounds = nullptr);
  // Makes and adds a plain access.
  Node* access(Op op, Addressing addressing, BasicType type, uint32_t alias, int64_t offset,
               std::initializer_list<Node*> inputs, Node* in_bounds = nullptr);
  Node* access_field(Op op, const Field& field, std::initializer_list<Node*> inputs);
  Node* access_element(Op op, BasicType type, std::initializer_list<Node*> inputs, Node* in_bounds = nullptr);
  Node* load_metadata(Node* klass, size_t offset, BasicType type = BasicType::Int);
  Node* load_class(Node* object);
  Node* load_length(Node* array);
  Node* load_field(Node* holder, const Field& field);
  // Gives the proof that the index is in bounds, or null if control does not get past the checks.
  Node* check_element(Node* array, Node* index);
  void build_field_access(Bytecode op);
  void build_array_load(BasicType type);
  void build_array_store(BasicType type);
  Node* mask_for_boolean_array(Node* array, Node* value);

  // initialization.cpp
  bool is_within_static_method_of(const Class& klass) const;
  bool check_initialized(Class& klass);  // False if control does not get past it.
  bool may_write_final(const Field& field) const;

  // allocation.cpp
  // Of the current instruction. If it is not resolved yet, this deoptimizes and gives null.
  Class* resolved_class();
  Node* allocate(Op op, Class& klass, std::span<Node* const> lengths);
  Node* allocate(Class& klass);
  Node* allocate_array(Class& klass, Node* length) { return allocate(Op::NewArray, klass, {&length, 1}); }
  void build_allocation(Bytecode op);
  void build_multi_array(Class& klass);

  // checkpoints.cpp
  float new_object_frequency(const Node* value) const;
  float hottest_new_object(std::span<Node* const> values) const;
  void follow_new_objects(const Node& node);
  bool may_want_checkpoint() const;
  // Goes before a node through which an object may escape.
  void add_checkpoint();
  // Goes at the end of the current path, if that may meet others before the instruction.
  void add_checkpoint_before(Bci next);

  // type_tests.cpp
  Node* class_constant(Class& klass) { return graph_.class_constant(broker_.keep(klass)); }
  void speculate_on_class(Node* object);
  bool may_speculate_non_null(const SeenTypes& seen) const;
  // Each gives the value with what it has proved. `has_class` is needed if `klass` is that of an array's elements; see
  // proofs.h.
  Node* check_cast(Node* object, Node* klass, Node* has_class = nullptr);
  Node* check_subtype(Node* object, Node* klass);
  Node* check_array_store(Node* array, Node* value);
  void let_null_pass(Node* object, Class* wanted, std::vector<Path>& passed);
  void build_checkcast();
  // Ends the current path, and adds the paths for each answer.
  void test_instance(Node* object, Node* klass, std::vector<Path>& yes, std::vector<Path>& no);
  double probability_of_instance() const;
  void build_instanceof();
  void branch_on_paths(std::vector<Path>& taken, std::vector<Path>& not_taken);

  // calls.cpp. A call leaves its result on the stack. `referenced` is the interface that an invokeinterface names.
  Type result_type() const { return ir::type_of(file_.use(instruction().pool_index()).type); }
  void build_call(Bytecode op);
  Method* resolved_callee(Bytecode op);
  void call_special(Method& resolved, Slots& arguments);
  bool check_implements(Node* receiver, Class& interface);
  Method* only_target(Method& resolved, KnownType receiver);
  void call_overridable(Method& resolved, Class* referenced, const Slots& arguments, std::optional<SeenReceivers> seen);
  std::optional<SeenClasses> seen_receivers(Node* receiver, std::optional<SeenReceivers> among_all);
  SeenClasses likely_receivers(Method& resolved, Class* referenced, Node* receiver, const SeenClasses& seen);
  void call_likely_receivers(Method& resolved, Class* referenced, const Slots& arguments, const SeenClasses& likely);
  void call_dispatched(Method& resolved, Class* referenced, const Slots& arguments);
  void call_direct(Method& target, Slots arguments);
  void emit_call(Method& target, Dispatch dispatch, const Slots& arguments);
  void add_landing();

  // linked_calls.cpp
  void call_linked(Bytecode op, Slots& arguments);
  Method* target_of_primitive(const Method& primitive, const Slots& arguments);
  void call_primitive(Method& primitive, Slots& arguments);
  void trust_arguments(Method& target, Slots& arguments);

  // inlining.cpp
  // Null if the call stays a call.
  const BytecodeFlow* flow_for_inlining(Method& target, const Slots& arguments);
  bool may_change_current_thread() const;  // Whether the method that is being compiled is marked so.
  bool can_inline(Method& target);
  bool has_room_to_inline(const Method& target) const;
  bool recurses_too_deeply(const Method& target, const Slots& arguments) const;
  bool is_worth_inlining(Method& target, const Slots& arguments);
  bool is_worth_trying(const Method& target);
  bool is_planned(const Method& target) const;
  void note_size(const Node& node);
  // In a trial: inlining the current method has spared about so many instructions here.
  void note_saving(double instructions);
  void inline_call(Method& target, const BytecodeFlow& flow, const Slots& arguments);

  // contexts.cpp
  bool is_counting() const {
    return compilation_.request.stage == CodeStage::Profiling && !compilation_.trial_frequency;
  }
  void update_counter(Node* address, size_t offset, Op op, Node* operand);
  void count_jump(const Path& path, Bci from, Bci to);
  void count_class(Node* object);
  bool may_prune_by_context(double runs) const;
  double runs_of_unseen_way(double runs, double share_among_all) const;
  double calls_for(double runs) const;
  bool may_leave_loop(Instruction branch) const;
  BranchCounts counts_in_context(Instruction branch, BranchCounts among_all) const;
  std::optional<double> iterations_in_context(Bci header) const;
  std::optional<SeenClasses> classes_in_context() const;

  // The NODES column of intrinsics/table.def. Each `build_` function is false if it has done nothing, and a call is
  // needed.
  bool try_intrinsic(Method& target, const Slots& arguments);
  bool result_is(Node* value);
  void answer_if(Test test, Node* a, Node* b, double probability, Node* result, std::vector<Path>& results);

  // intrinsics.cpp: objects, references and threads.
  bool build_object_constructor(const Slots& arguments);
  bool build_get_class(const Slots& arguments);
  bool build_identity_hash(Method& target, const Slots& arguments);
  bool build_reference_get(const Slots& arguments);
  bool build_refers_to(const Slots& arguments);
  bool build_reachability_fence(const Slots& arguments);
  bool build_is_compile_constant(const Slots& arguments);
  Node* load_from_thread(size_t offset, uint32_t alias);
  bool build_current_thread(Method& target);
  bool build_current_carrier(Method& target);
  bool build_scoped_value_cache();
  bool build_notice_to_agents();
  bool build_notice_of_unmount(const Slots& arguments);

  // string_intrinsics.cpp
  void make_room_for_appends(const Method& target, Slots& arguments);
  bool build_get_char(const Slots& arguments);
  bool build_put_char(const Slots& arguments);
  Node* load_text_word(Node* bytes, Node* index);
  bool build_text_equals(Method& target, const Slots& arguments);
  bool build_latin1_search(Method& target, const Slots& arguments);
  bool build_latin1_comparison(Method& target, const Slots& arguments);

  // number_intrinsics.cpp
  bool build_unary(Op op, const Slots& arguments);
  bool build_binary(Op op, const Slots& arguments);
  bool build_count_bits(Op op, const Slots& arguments);
  bool build_masked_move(Op op, const Slots& arguments);
  bool build_float16(Op op, const Slots& arguments);
  bool build_swap_bytes(Op shift, const Slots& arguments);
  bool build_abs(const Slots& arguments);
  bool build_round(Rounding rounding, const Slots& arguments);
  bool build_fma(const Slots& arguments);
  bool build_check_index(const Slots& arguments);
  bool build_value_of(Method& target, KnownField<Ref<ObjectArray>> cache_field, const Slots& arguments);

  // array_intrinsics.cpp
  bool build_array_copy(Method& target, const Slots& arguments);
  bool build_clone(Method& target, const Slots& arguments);
  bool build_instance_clone(Node* original, Class& klass);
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
  bool build_superclass(const Slots& arguments);
  bool build_modifiers(const Slots& arguments);
  Class* class_in_mirror(const Node* mirror);
  Node* load_class_in_mirror(Node* mirror);

  // unsafe_intrinsics.cpp
  bool build_fence(MemoryOrder order);
  bool build_allocate_instance(const Slots& arguments);
  bool build_unsafe_access(const UnsafeAccess& unsafe, const Slots& arguments);
  Node* make_raw_access(Op op, BasicType type, std::span<Node* const> inputs);
  void address_as_element(Node& access);
  Node* add_unsafe_access(Op op, const UnsafeAccess& unsafe, std::initializer_list<Node*> inputs);

  // vector_call.cpp
  bool build_vector_operation(Method& target, const Slots& arguments);
  void speculate_on_vector_classes(const OpenLoop& loop);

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
  const uint16_t method_number_;
  MethodBuilder* caller_;  // Null unless the method is being inlined.
  FrameState* caller_state_ = nullptr;
  uint16_t call_number_ = Origin::kRoot;
  CallContext* context_ = nullptr;  // Null in the quick stage.
  double entry_frequency_ = 1;
  float hottest_new_in_callers_ = 0;
  const uint32_t first_node_id_ = graph_.node_count();
  Node* new_receiver_ = nullptr;    // The receiver, if a caller in this compilation has allocated it.
  int depth_ = 0;                   // Of inlining, not counting what the JDK forces.
  double frequency_per_count_ = 0;  // Turns the profile's counts into frequencies. It is 0 if there is no profile.

  Path path_;
  size_t block_number_ = 0;
  Bci bci_{0};

  // Deoptimization resumes before the current instruction, or before the comparison that a branch is built with.
  Bci state_bci_{0};
  // The slots as they were at that point are the first `slots_untouched_` of the path's, and then `popped_` backward.
  size_t slots_untouched_ = 0;
  Slots popped_;
  FrameState* state_before_ = nullptr;  // Made when it is first needed.

  std::vector<std::vector<Path>> incoming_;  // By block number: the paths that have jumped there.
  std::map<size_t, OpenLoop> loops_;         // By the header's block number.
  std::vector<Path> returns_;                // Each has only the result in its slots.
};

}  // namespace ijen::ir
