// Building checkcast, instanceof and the check of a store into an array.
//
// Where the profile has seen only one class, the code speculates on it. That takes one comparison, decides the test
// itself, and lets later calls on the object be inlined.
#include "loading/load.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

constexpr double kProbabilityOfNull = 0.1;

}  // namespace

// Of a reference that is not null.
void MethodBuilder::speculate_on_class(Node* object) {
  Class* only = profile_.types_at(state_bci_).only();
  DeoptReason reason = DeoptReason::Type;
  if (only == nullptr || !may_speculate(reason)) {
    count_class(object);
    const std::optional<SeenClasses> seen = classes_in_context();
    if (!seen || !seen->are_all || seen->classes.size() != 1) return;
    only = seen->classes[0].klass;
    reason = seen->reason;
  }
  Node* actual = load_class(object);
  Node* expected = class_constant(broker_.adopt(*only));
  // The profile is of all callers, and this one may know better.
  if (!path_.facts.decide(Relation::Eq, actual, expected).has_value()) guard(Relation::Eq, actual, expected, reason);
}

bool MethodBuilder::may_speculate_non_null(const SeenTypes& seen) const {
  return seen.ones != 0 && !seen.saw_null() && may_prune(DeoptReason::Null);
}

// Sets aside the path on which the object is null, with the cast's result in one more slot.
void MethodBuilder::let_null_pass(Node* object, Class* wanted, std::vector<Path>& passed) {
  Path is_null = split(Relation::Eq, object, graph_.null(), kProbabilityOfNull);
  Path is_not_null = take_path();
  path_ = std::move(is_null);
  if (path_) path_.slots.push_back(cast(object, wanted, reached()));
  set_aside(passed);
  path_ = std::move(is_not_null);
}

// Of an object that is not null.
Node* MethodBuilder::check_subtype(Node* object, Node* klass) {
  Node* actual = load_class(object);
  if (may_speculate(DeoptReason::Check)) return guard(Relation::Subtype, actual, klass, DeoptReason::Check);
  if (instruction().op() == Bytecode::checkcast) {
    Node* wanted = broker_.mirror(class_of_constant(klass));
    return check(Relation::Subtype, actual, klass, DeoptReason::Check, KnownClass::ClassCastException,
                 {object, wanted});
  }
  if (instruction().op() == Bytecode::aastore)
    return check(Relation::Subtype, actual, klass, DeoptReason::Check, KnownClass::ArrayStoreException, {object});
  return guard(Relation::Subtype, actual, klass, DeoptReason::Expected);  // Class.cast raises its own exception.
}

Node* MethodBuilder::check_cast(Node* object, Node* klass, Node* has_class) {
  Class* wanted = klass->is_constant() ? &class_of_constant(klass) : nullptr;
  if (object->is_constant() || wanted == loaded_class(KnownClass::Object)) return object;
  if (wanted != nullptr && type_of(object).is_within(*wanted)) return known_as(object, *wanted);

  // Null and an instance pass on different paths. The result travels through their merge in one more slot.
  std::vector<Path> passed;
  const bool is_profiled = instruction().op() == Bytecode::checkcast;
  if (is_profiled && may_speculate_non_null(profile_.types_at(state_bci_))) {
    if (guard(Relation::Ne, object, graph_.null(), DeoptReason::Null) == nullptr) return object;
  } else {
    let_null_pass(object, wanted, passed);
  }
  if (path_ && is_profiled) speculate_on_class(object);
  Node* proof = path_ ? check_subtype(object, klass) : nullptr;
  const KnownType learned = type_of(object);
  if (proof != nullptr) {
    if (has_class != nullptr) proof->proofs.typed = has_class;
    // The class that was tested may be a constant that an earlier test has shown.
    proof = both(graph_, proof, path_.facts.proof_of_class(object), adder());
    path_.slots.push_back(cast(object, wanted, proof));
  }
  set_aside(passed);
  merge(passed);
  if (!path_) return object;

  Node* result = path_.slots.back();
  path_.slots.pop_back();
  if (proof == nullptr) return result;
  // The merge has forgotten the class, which null does not contradict. A speculation may have shown more than was
  // wanted, even where no new Cast was needed to carry the proof.
  learn_type(result, {.klass = learned.klass, .exact = learned.exact}, result == object ? reached() : nullptr);
  return result;
}

Node* MethodBuilder::check_array_store(Node* array, Node* value) {
  if (value->is_constant()) return value;  // Null fits any array.
  speculate_on_class(array);
  if (!path_) return value;
  const KnownType known = type_of(array);
  if (known.exact && known.klass->is_array()) return check_cast(value, class_constant(*known.klass->component));
  Node* component = load_metadata(load_class(array), offsetof(Class, component));
  return check_cast(value, component, load_length(array));
}

void MethodBuilder::build_checkcast() {
  Node* object = pop(Type::Ref);
  if (Class* klass = broker_.resolved_class(holder_, instruction().pool_index()))
    return push(check_cast(object, class_constant(*klass)));
  // Null passes without the class being resolved, so that may be all that has ever come here.
  guard(Relation::Eq, object, graph_.null(), DeoptReason::Unlinked);
  push(graph_.null());
}

// The profile tells it only if a branch follows the instanceof.
double MethodBuilder::probability_of_instance() const {
  constexpr double kNeverQuiteZero = 0.01;
  const bool is_profiled = instruction().op() == Bytecode:: instanceof ;
  const std::optional<Instruction> following = following_branch();
  if (!is_profiled || !following) return 0.5;
  const auto [taken, not_taken, reason] = counts_of(*following);
  const double instances = following->op() == Bytecode::ifne ? taken : not_taken;
  return (instances + kNeverQuiteZero) / (taken + not_taken + 2 * kNeverQuiteZero);
}

void MethodBuilder::test_instance(Node* object, Node* klass, std::vector<Path>& yes, std::vector<Path>& no) {
  const bool is_profiled = instruction().op() == Bytecode:: instanceof ;
  const SeenTypes seen = is_profiled ? profile_.types_at(bci_) : SeenTypes{};
  if (may_speculate_non_null(seen) && !object->is_constant()) {
    guard(Relation::Ne, object, graph_.null(), DeoptReason::Null);
  } else {
    no.push_back(split(Relation::Eq, object, graph_.null(), kProbabilityOfNull));
  }
  const bool speculates = path_ && seen.ones != 0 && compilation_.prunes;
  if (speculates && !path_.facts.decide(Relation::Subtype, load_class(object), klass).has_value())
    speculate_on_class(object);
  if (!path_) return;
  yes.push_back(split(Relation::Subtype, load_class(object), klass, probability_of_instance()));
  set_aside(no);
}

void MethodBuilder::build_instanceof() {
  Node* object = pop(Type::Ref);
  std::vector<Path> yes;
  std::vector<Path> no;
  if (Class* klass = broker_.resolved_class(holder_, instruction().pool_index())) {
    test_instance(object, class_constant(*klass), yes, no);
  } else {
    guard(Relation::Eq, object, graph_.null(), DeoptReason::Unlinked);  // As for checkcast.
    set_aside(no);
  }
  // If a branch tests the answer, the paths go straight to its targets, and keep what they have learned.
  const std::optional<Instruction> following = following_branch();
  if (following && following->op() == Bytecode::ifne) return branch_on_paths(yes, no);
  if (following && following->op() == Bytecode::ifeq) return branch_on_paths(no, yes);
  merge_answers(yes, no);
}

// Builds the branch that follows the current instruction, given the paths that take it and those that do not.
void MethodBuilder::branch_on_paths(std::vector<Path>& taken, std::vector<Path>& not_taken) {
  bci_ = instruction().next();
  auto is_reached = [](const Path& path) { return static_cast<bool>(path); };
  const bool is_undecided = std::ranges::any_of(taken, is_reached) && std::ranges::any_of(not_taken, is_reached);
  merge(taken);
  const BranchCounts counts = counts_of(instruction());
  if (is_undecided && counts.taken == 0) deoptimize(counts.reason);
  count_jump(path_, bci_, instruction().branch_target());
  jump(take_path(), instruction().branch_target());
  merge(not_taken);
  if (is_undecided && counts.not_taken == 0) deoptimize(counts.reason);
  count_jump(path_, bci_, instruction().next());
}

}  // namespace ijen::ir
