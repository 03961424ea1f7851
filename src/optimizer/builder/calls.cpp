// Building calls, and finding their targets.
//
// Only a call with a known target can be inlined. A virtual call gets one from the receiver's known class, from the
// class hierarchy if nothing overrides the method, or from a test for the classes that its inline cache has seen.
#include <algorithm>

#include "library/jvms.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// Testing for the profiled classes pays only if together they have had this share of the calls.
constexpr double kDominantShare = 0.7;
constexpr size_t kMostReceivers = 4;
// If other classes have been seen too, one with less than this share is left to the virtual call.
constexpr double kLeastShare = (1 - kDominantShare) / 2;

}  // namespace

void MethodBuilder::build_call(Bytecode op) {
  const PoolIndex index = instruction().pool_index();
  const bool has_receiver = op != Bytecode::invokestatic && op != Bytecode::invokedynamic;
  Slots arguments(file_.use(index).argument_slots + (has_receiver ? 1 : 0));
  for (auto argument = arguments.rbegin(); argument != arguments.rend(); ++argument) *argument = pop_slot();
  if (has_receiver && (arguments[0] == nullptr || arguments[0]->type != Type::Ref)) return refuse(kUnverifiable);
  state_before();  // It is made here, since the operands will have changed by the time that the last guard needs it.
  if (op == Bytecode::invokedynamic || file_.use(index).number >= file_.first_linked_call_slot())
    return call_linked(op, arguments);

  Method* resolved = resolved_callee(op);
  if (resolved == nullptr || resolved->is_static() == has_receiver) return deoptimize(DeoptReason::Unlinked);
  if (op == Bytecode::invokestatic) {
    if (!check_initialized(*resolved->holder)) return;
    return call_direct(*resolved, arguments);
  }
  if (!check_null(arguments[0])) return;
  if (op == Bytecode::invokespecial) return call_special(*resolved, arguments);
  Class* referenced = op == Bytecode::invokeinterface ? broker_.referenced_class(holder_, index) : nullptr;
  call_overridable(*resolved, referenced, arguments, profile_.receivers_at(bci_));
}

Method* MethodBuilder::resolved_callee(Bytecode op) {
  const PoolIndex index = instruction().pool_index();
  if (op == Bytecode::invokespecial) {
    // Baseline code does not call Object's constructor, so that may never have been resolved.
    const MemberRef member = file_.member(index);
    if (member.name == "<init>" && file_.class_name(member.holder) == jvms::kObject) {
      Class& object_class = broker_.known_class(KnownClass::Object);
      if (Method* constructor = object_class.declared_method(member.name, member.descriptor)) return constructor;
    }
  }
  return broker_.resolved_method(holder_, index);
}

void MethodBuilder::call_special(Method& resolved, Slots& arguments) {
  const bool constructs_object = resolved.holder->super == nullptr && resolved.is_constructor();
  Method* target = constructs_object ? &resolved : broker_.special_target(holder_, instruction().pool_index());
  if (target == nullptr) return deoptimize(DeoptReason::Unlinked);
  // In an interface, the verifier has not made sure that the receiver implements it.
  if (holder_.is_interface() && !resolved.is_constructor()) {
    if (!check_implements(arguments[0], holder_)) return;
  }
  if (is_method(method_, KnownMethod::StringBuilder_new_empty)) make_room_for_appends(*target, arguments);
  call_direct(*target, arguments);
}

// False if control does not get past it.
bool MethodBuilder::check_implements(Node* receiver, Class& interface) {
  Node* wanted = class_constant(interface);
  return guard(Relation::Subtype, load_class(receiver), wanted, check_reason(DeoptReason::Check)) != nullptr;
}

// The method that runs for every possible receiver, or null.
Method* MethodBuilder::only_target(Method& resolved, KnownType receiver) {
  if (!resolved.is_dispatched()) return &resolved;
  const bool knows_class = receiver.is_within(*resolved.holder) && !receiver.klass->is_interface();
  Method* target = knows_class ? select_method(*receiver.klass, resolved) : &resolved;
  if (target == nullptr) return nullptr;
  if ((knows_class && receiver.exact) || !target->is_dispatched()) return target;
  return broker_.assume_final(*target) ? target : nullptr;
}

void MethodBuilder::call_overridable(Method& resolved, Class* referenced, const Slots& arguments,
                                     std::optional<SeenReceivers> seen) {
  Node* receiver = arguments[0];
  const KnownType known = type_of(receiver);
  const bool may_lack_interface = referenced != nullptr && !known.is_within(*referenced);
  if (!may_lack_interface) {
    if (Method* target = only_target(resolved, known)) {
      if (seen && seen->others_count != 0) note_saving(kCostOfDispatch);
      return call_direct(*target, arguments);
    }
  }
  if (!resolved.is_dispatched()) return call_dispatched(resolved, referenced, arguments);
  if (const std::optional<SeenClasses> classes = seen_receivers(receiver, seen)) {
    const SeenClasses likely = likely_receivers(resolved, referenced, receiver, *classes);
    if (!likely.classes.empty()) return call_likely_receivers(resolved, referenced, arguments, likely);
  }
  call_dispatched(resolved, referenced, arguments);
}

void MethodBuilder::call_dispatched(Method& resolved, Class* referenced, const Slots& arguments) {
  Node* receiver = arguments[0];
  const bool may_lack_interface = referenced != nullptr && !type_of(receiver).is_within(*referenced);
  // Finding the itable of the very interface that the call names proves that the receiver implements it.
  const bool dispatch_checks = resolved.holder == referenced && resolved.is_dispatched();
  if (may_lack_interface && !dispatch_checks) {
    if (!check_implements(receiver, *referenced)) return;
  }
  if (!resolved.is_dispatched()) return call_direct(resolved, arguments);
  emit_call(resolved, resolved.holder->is_interface() ? Dispatch::Interface : Dispatch::Virtual, arguments);
}

// This caller's own profile is asked unless all callers together have met only one class.
std::optional<MethodBuilder::SeenClasses> MethodBuilder::seen_receivers(Node* receiver,
                                                                        std::optional<SeenReceivers> among_all) {
  const bool has_seen_all = among_all && among_all->others_count == 0 && may_prune(DeoptReason::Type);
  const bool has_seen_one = has_seen_all && among_all->first != nullptr && among_all->second == nullptr;
  if (context_ != nullptr && !has_seen_one) {
    count_class(receiver);
    if (std::optional<SeenClasses> own = classes_in_context()) {
      // The two classes of all callers are a safer speculation than the same two of this one.
      const bool is_no_better = has_seen_all && (own->classes.size() != 1 || !own->are_all);
      if (own->classes.size() == 1) note_saving(has_seen_all ? kCostOfTest : kCostOfDispatch);
      if (!is_no_better) return own;
    } else if (compilation_.trial_frequency && !has_seen_all && context_->classes_at(state_bci_) == nullptr) {
      context_->trial.blind_dispatches += path_.block->frequency;
    }
  }
  if (!among_all) return std::nullopt;
  SeenClasses seen{{}, profile_.count_at(bci_) + 1.0, has_seen_all, DeoptReason::Type};
  const double of_first = std::max(seen.total_count - among_all->others_count - among_all->second_count, 1.0);
  if (among_all->first != nullptr) seen.classes.push_back({among_all->first, of_first});
  if (among_all->second != nullptr)
    seen.classes.push_back({among_all->second, static_cast<double>(among_all->second_count)});
  std::ranges::stable_sort(seen.classes, std::greater{}, &ClassHistogram::Counted::count);
  return seen;
}

// Those that are worth a test.
MethodBuilder::SeenClasses MethodBuilder::likely_receivers(Method& resolved, Class* referenced, Node* receiver,
                                                           const SeenClasses& seen) {
  const std::span<const ClassHistogram::Counted> commonest =
      std::span(seen.classes).first(std::min(seen.classes.size(), kMostReceivers));
  const bool are_all = seen.are_all && commonest.size() == seen.classes.size();
  SeenClasses likely{{}, seen.total_count, are_all, seen.reason};
  double together = 0;
  for (const ClassHistogram::Counted& one : commonest) together += one.count;
  if (together < kDominantShare * seen.total_count) return likely;

  // The profile is of all callers, and this one may know better.
  auto is_possible = [&](Class& klass) {
    if (!klass.is_subtype_of(referenced != nullptr ? *referenced : *resolved.holder)) return false;
    if (select_method(klass, resolved) == nullptr) return false;
    Node* expected = class_constant(klass);
    return path_.facts.decide(Relation::Eq, load_class(receiver), expected) != false;
  };
  for (const ClassHistogram::Counted& candidate : commonest) {
    broker_.adopt(*candidate.klass);
    if (!is_possible(*candidate.klass)) {
      likely.are_all = false;
    } else if (are_all || candidate.count >= kLeastShare * seen.total_count) {
      likely.classes.push_back(candidate);
    }
  }
  return likely;
}

// Tests for each class in turn, and makes a direct call for it. Any other class gets a virtual call, or deoptimizes.
void MethodBuilder::call_likely_receivers(Method& resolved, Class* referenced, const Slots& arguments,
                                          const SeenClasses& likely) {
  constexpr double kLeastProbability = 0.001, kMostProbability = 0.999;
  std::vector<Path> results;
  double remaining_count = likely.total_count;
  for (const ClassHistogram::Counted& receiver : likely.classes) {
    Node* actual = load_class(arguments[0]);
    Node* expected = class_constant(*receiver.klass);
    Path other_class;
    if (likely.are_all && &receiver == &likely.classes.back()) {
      guard(Relation::Eq, actual, expected, likely.reason);
    } else {
      const double share_of_others =
          std::clamp(1 - receiver.count / remaining_count, kLeastProbability, kMostProbability);
      other_class = split(Relation::Ne, actual, expected, share_of_others);
    }
    remaining_count = std::max(remaining_count - receiver.count, 1.0);
    if (path_) call_direct(*select_method(*receiver.klass, resolved), arguments);
    set_aside(results);
    path_ = std::move(other_class);
    if (!path_) break;
  }
  // The other classes have no profile of their own, so they get a plain dispatch.
  if (path_) call_dispatched(resolved, referenced, arguments);
  add_checkpoint_before(instruction().next());
  set_aside(results);
  merge(results);
}

void MethodBuilder::call_direct(Method& target, Slots arguments) {
  if (target.has_mark(Method::kSuperseded)) return deoptimize(DeoptReason::Expected);  // A redefinition has removed it.
  broker_.keep(*target.holder);
  // The target may have been chosen because a test has shown the receiver's class, and its loads then rely on that.
  if (!target.is_static() && !target.holder->is_interface() && target.holder->super != nullptr)
    arguments[0] = known_as(arguments[0], *target.holder);
  if (try_intrinsic(target, arguments)) return;
  if (const BytecodeFlow* flow = flow_for_inlining(target, arguments)) return inline_call(target, *flow, arguments);
  emit_call(target, Dispatch::Direct, arguments);
}

void MethodBuilder::emit_call(Method& target, Dispatch dispatch, const Slots& arguments) {
  if (!path_) return;
  broker_.keep(*target.holder);
  Node* padding = graph_.constant(Type::Void, 0);
  Node* call = graph_.make(Op::Call, result_type(), arguments);
  for (Node*& input : call->inputs) {
    if (input == nullptr) input = padding;
  }
  call->method = &target;
  call->dispatch = dispatch;
  call->state = make_state(bci_, path_.slots);
  if (dispatch == Dispatch::Direct && broker_.only_reads(target)) call->alias = alias::kImmutable;
  if (call->type == Type::Ref && target.primitive == HandlePrimitive::None) {
    const std::string_view descriptor = target.descriptor().text();
    const std::string_view result = descriptor.substr(descriptor.rfind(')') + 1);
    call->known = declared_type(*target.holder, target.info->descriptor, result);
  }
  call->fills_trace = may_defer_trace(target, arguments);
  add_checkpoint();
  append(call);
  if (has_handler_in_use() && !call->fills_trace) add_landing();
  if (call->type != Type::Void) push(call);
}

// Builds the way that an exception takes from the call that was just added, and goes on where the call returns.
void MethodBuilder::add_landing() {
  Block& from = *path_.block;
  append(graph_.make(Op::Catch, Type::Void));
  Path returned = path_;
  returned.block = graph_.new_block(from.frequency);
  path_.block = graph_.new_block(from.frequency * probability_of_throw());
  add_edge(from, *returned.block);
  add_edge(from, *path_.block);
  Node* exception = append(graph_.make(Op::Caught, Type::Ref));
  exception->known = {.klass = &broker_.known_class(KnownClass::Throwable), .non_null = true};
  throw_from_here(exception);
  path_ = std::move(returned);
}

}  // namespace ijen::ir
