// Building the checks that the language demands: of null, of bounds, of a divisor, of a cast and of a store.
//
// A check that has never failed is a guard. One that has failed is a branch to a NewError, which is thrown like any
// other exception. If the handler is in this code and ignores the exception, nothing uses the node, and it is removed.
#include "object/observer.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {

Node* MethodBuilder::check(Test test, Node* a, Node* b, DeoptReason reason, KnownClass error,
                           std::initializer_list<Node*> details) {
  Class* error_class = may_speculate(reason) ? nullptr : raisable(error);
  if (error_class == nullptr) return guard(test, a, b, check_reason(reason));
  return raise_unless(test, a, b, *error_class, details);
}

// Null if the interpreter must raise it. It does that for agents, which watch how the exception is made and thrown.
Class* MethodBuilder::raisable(KnownClass error) {
  if (code_is_debuggable || is_observed(Notice::Exceptions)) return nullptr;
  return broker_.initialized_class(error);
}

Node* MethodBuilder::raise_unless(Test test, Node* a, Node* b, Class& error, std::initializer_list<Node*> details) {
  if (!path_) return nullptr;
  FrameState* state = state_before();  // Throwing drops the operands.
  Path passed = split(test, a, b, 1 - probability_of_throw());
  if (path_) {
    Node* exception = append(graph_.make(Op::NewError, Type::Ref, details));
    exception->known = {.klass = &error, .exact = true, .non_null = true};
    exception->state = state;
    throw_from_here(exception);
  }
  path_ = std::move(passed);
  return path_ ? reached() : nullptr;
}

// The allocation would raise this itself, but a handler would then have to be reached by deoptimization.
void MethodBuilder::check_array_length(Node* length) {
  if (length->is_constant() || !has_handler_in_use()) return;
  if (Class* error = raisable(KnownClass::NegativeArraySizeException))
    raise_unless(Relation::Ge, length, graph_.int_constant(0), *error, {length});
}

// Throws are not counted, but handlers are. All of a handler's runs are put down to this instruction.
double MethodBuilder::probability_of_throw() const {
  constexpr double kLeast = 0.003, kMost = 0.3;
  double caught = 0;
  for (int i = 0; i < file_.handler_count(*method_.info); ++i) {
    const ExceptionHandler handler = file_.handler(*method_.info, i);
    if (handler.covers(bci_)) caught += profile_.count_at(handler.handler);
  }
  return std::clamp(caught / (profile_.count_at(bci_) + 1.0), kLeast, kMost);
}

// Whether the call is of Throwable's native method, for a new object that escape analysis may remove with its trace.
// The VM takes note of each ClassNotFoundException that is made, for its explanations.
bool MethodBuilder::may_defer_trace(const Method& target, const Slots& arguments) const {
  const bool fills_trace = target.holder == loaded_class(KnownClass::Throwable) && target.is(acc::kNative) &&
                           target.name() == known::name_of(KnownMethod::Throwable_fillInStackTrace);
  return fills_trace && !code_is_debuggable && arguments[0]->is(Op::New) &&
         arguments[0]->known.klass != loaded_class(KnownClass::ClassNotFoundException);
}

}  // namespace ijen::ir
