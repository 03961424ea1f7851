// Building calls: finding their targets, and deciding what to inline.
#include <algorithm>

#include "base/flags.h"
#include "classfile/descriptor.h"
#include "code/compile_commands.h"
#include "code/frame_layout.h"
#include "intrinsics/intrinsics.h"
#include "library/jvms.h"
#include "object/dispatch.h"
#include "object/known.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

constexpr size_t kTrivialSize = 12;
constexpr size_t kMostInlinedBytes = 8000;
constexpr uint32_t kMostNodesToInline = 9000, kMostNodesToForce = 30'000;
constexpr int kMostNesting = 48;
// A call is hot if it is made in this share of its caller's runs, and lukewarm down to the second.
constexpr double kHotShare = 0.1, kColdShare = 0.002;
constexpr double kDominantShare = 0.7;

}  // namespace

void MethodBuilder::parse_call(Bytecode op) {
  const PoolIndex index = instruction().pool_index();
  const bool has_receiver = op != Bytecode::invokestatic && op != Bytecode::invokedynamic;
  Slots arguments(file_.use(index).argument_slots + (has_receiver ? 1 : 0));
  for (size_t i = arguments.size(); i-- > 0;) arguments[i] = pop(Type::Void);
  if (has_receiver && (arguments[0] == nullptr || arguments[0]->type != Type::Ref))
    return refuse("its code would not pass verification");
  state_before();  // Now, since the operands will change before the last guard is made.
  if (op == Bytecode::invokedynamic || file_.use(index).number >= file_.first_linked_call_slot())
    return call_linked(op, arguments);

  Method* resolved = nullptr;
  if (op == Bytecode::invokespecial && file_.class_name(file_.member(index).holder) == jvms::kObject) {
    // Baseline code does not call Object's constructor, so it may not have been resolved.
    const MemberRef member = file_.member(index);
    if (member.name == "<init>")
      resolved = broker_.known_class(KnownClass::Object).declared_method(member.name, member.descriptor);
  }
  if (resolved == nullptr) resolved = broker_.resolved_method(holder_, index);
  if (resolved == nullptr || resolved->is_static() == has_receiver) return deoptimize(DeoptReason::Unlinked);
  if (op == Bytecode::invokestatic) {
    return broker_.is_initialized(*resolved->holder) ? call_direct(*resolved, arguments)
                                                     : deoptimize(DeoptReason::Unlinked);
  }
  if (!check_null(arguments[0])) return;
  if (op != Bytecode::invokespecial) {
    Class* referenced = op == Bytecode::invokeinterface ? broker_.referenced_class(holder_, index) : nullptr;
    return call_overridable(*resolved, referenced, arguments, profile_.receivers_at(bci_));
  }
  const bool makes_object = resolved->holder->super == nullptr && resolved->is_constructor();
  Method* target = makes_object ? resolved : broker_.special_target(holder_, index);
  if (target == nullptr) return deoptimize(DeoptReason::Unlinked);
  if (holder_.is_interface() && !resolved->is_constructor() &&
      !guard(Relation::Subtype, load_class(arguments[0]), class_constant(holder_), check_reason(DeoptReason::Check))) {
    return;
  }
  call_direct(*target, arguments);
}

void MethodBuilder::call_linked(Bytecode op, Slots& arguments) {
  const uint32_t number = op == Bytecode::invokedynamic ? file_.call_site_slot(*method_.info, bci_)
                                                        : file_.use(instruction().pool_index()).number;
  Method* target = broker_.linked_target(holder_, number);
  if (target == nullptr || op == Bytecode::invokespecial) return deoptimize(DeoptReason::Unlinked);
  if (op != Bytecode::invokedynamic &&
      broker_.resolved_method(holder_, instruction().pool_index())->is_static() != (op == Bytecode::invokestatic))
    return deoptimize(DeoptReason::Unlinked);
  if (op == Bytecode::invokevirtual && !check_null(arguments[0])) return;
  arguments.push_back(broker_.appendix(holder_, number));
  Method& method = *target;
  arguments.resize(method.info->argument_slots);
  if (method.primitive != HandlePrimitive::None) {
    call_primitive(method, arguments);
  } else {
    call_direct(method, arguments);
  }
  // The JDK's adapters give the result its type, with tests that the verifier never sees.
  if (path_ && result_type() == Type::Ref && method.primitive == HandlePrimitive::None)
    path_.slots.back() = trusted_as(path_.slots.back(), nullptr);
}

// With a constant method handle or MemberName, the target is known and the primitive vanishes.
void MethodBuilder::call_primitive(Method& primitive, Slots& arguments) {
  const bool is_basic = primitive.primitive == HandlePrimitive::InvokeBasic;
  const Node* key = is_basic ? arguments[0] : arguments.back();
  Method* found = !key->is(Op::Object) ? nullptr : is_basic ? broker_.handle_target(key) : broker_.member_target(key);
  if (found == nullptr) return emit_call(primitive, Dispatch::Direct, arguments);
  Method& target = *found;
  // The form may be replaced and die, so it is its method's class that is kept.
  broker_.keep(*target.holder);
  if (target.info->argument_slots != arguments.size() - (is_basic ? 0 : 1))
    return emit_call(primitive, Dispatch::Direct, arguments);
  arguments.resize(target.info->argument_slots);
  if (target.primitive != HandlePrimitive::None) {
    if (check_null(arguments[0])) call_primitive(target, arguments);
    return;
  }
  trust_arguments(target, arguments);
  if (is_basic || primitive.primitive == HandlePrimitive::LinkToStatic) return call_direct(target, arguments);
  if (!check_null(arguments[0])) return;
  if (primitive.primitive == HandlePrimitive::LinkToSpecial) return call_direct(target, arguments);
  call_overridable(target, nullptr, arguments, std::nullopt);
}

// A primitive takes objects of any type, and its caller has checked them in ways of its own.
void MethodBuilder::trust_arguments(Method& target, Slots& arguments) {
  size_t slot = 0;
  if (!target.is_static()) {
    arguments[slot] = trusted_as(arguments[slot], target.holder);
    ++slot;
  }
  for (const std::string_view parameter : Parameters(target.descriptor().text())) {
    const BasicType type = basic_type_of(parameter[0]);
    Node*& argument = arguments[slot];
    slot += slot_count(type);
    if (type != BasicType::Reference || parameter == jvms::kObjectDescriptor || argument->known.exact) continue;
    argument = trusted_as(argument, declared_type(*target.holder, target.info->descriptor, parameter).klass);
  }
}

void MethodBuilder::call_overridable(Method& resolved, Class* referenced, const Slots& arguments,
                                     std::optional<SeenReceivers> seen) {
  Node* receiver = arguments[0];
  const KnownType known = type_of(receiver);
  const bool passes = referenced == nullptr || (known.klass != nullptr && known.klass->is_subtype_of(*referenced));
  if (passes && !resolved.is_dispatched()) return call_direct(resolved, arguments);
  if (passes) {
    // Of the receivers that are possible, the most general decides, unless a subclass overrides.
    const bool is_narrower =
        known.klass != nullptr && !known.klass->is_interface() && known.klass->is_subtype_of(*resolved.holder);
    Method* target = is_narrower ? select_method(*known.klass, resolved) : &resolved;
    if (target != nullptr &&
        ((is_narrower && known.exact) || !target->is_dispatched() || broker_.assume_final(*target))) {
      return call_direct(*target, arguments);
    }
  }
  if (seen && resolved.is_dispatched() && call_by_profile(resolved, referenced, arguments, *seen)) return;

  // Finding the itable of the interface that the call names proves that the receiver has it.
  const bool needs_check = !passes && (resolved.holder != referenced || !resolved.is_dispatched());
  if (needs_check &&
      !guard(Relation::Subtype, load_class(receiver), class_constant(*referenced), check_reason(DeoptReason::Check)))
    return;
  if (!resolved.is_dispatched()) return call_direct(resolved, arguments);
  emit_call(resolved, resolved.holder->is_interface() ? Dispatch::Interface : Dispatch::Virtual, arguments);
}

bool MethodBuilder::call_by_profile(Method& resolved, Class* referenced, const Slots& arguments,
                                    const SeenReceivers& seen) {
  struct Receiver {
    Class* klass;
    double count;
  };
  const double total = profile_.count_at(bci_) + 1.0;
  const double others = seen.others_count;
  Receiver receivers[] = {{seen.first, std::max(total - others - seen.second_count, 1.0)},
                          {seen.second, static_cast<double>(seen.second_count)}};
  if (receivers[0].count < receivers[1].count) std::swap(receivers[0], receivers[1]);
  const bool is_complete = others == 0 && may_guess(DeoptReason::Type) && compilation_.prunes;
  if (receivers[0].count + receivers[1].count < kDominantShare * total) return false;

  std::vector<Receiver> likely;
  bool left_any_out = false;
  for (const Receiver& receiver : receivers) {
    if (receiver.klass == nullptr) continue;
    broker_.adopt(*receiver.klass);
    const bool fits = receiver.klass->is_subtype_of(referenced != nullptr ? *referenced : *resolved.holder) &&
                      select_method(*receiver.klass, resolved) != nullptr;
    // The profile is of all callers, and this one may know better.
    const bool is_possible =
        fits && path_.facts.decide(Relation::Eq, load_class(arguments[0]), class_constant(*receiver.klass)) != false;
    const bool is_worth_it = is_complete || receiver.count >= (1 - kDominantShare) / 2 * total;
    if (is_possible && is_worth_it) likely.push_back(receiver);
    left_any_out |= !is_possible;
  }
  if (likely.empty()) return false;

  std::vector<Path> results;
  double remaining = total;
  for (const Receiver& receiver : likely) {
    Node* actual = load_class(arguments[0]);
    Path other;
    if (is_complete && !left_any_out && &receiver == &likely.back()) {
      guard(Relation::Eq, actual, class_constant(*receiver.klass), DeoptReason::Type);
    } else {
      other = split(Relation::Ne, actual, class_constant(*receiver.klass),
                    std::clamp(1 - receiver.count / remaining, 0.001, 0.999));
    }
    remaining = std::max(remaining - receiver.count, 1.0);
    if (path_) call_direct(*select_method(*receiver.klass, resolved), arguments);
    set_aside(results);
    path_ = std::move(other);
    if (!path_) break;
  }
  if (path_) call_overridable(resolved, referenced, arguments, std::nullopt);
  set_aside(results);
  merge(results);
  return true;
}

void MethodBuilder::call_direct(Method& target, Slots arguments) {
  if (target.has_mark(Method::kSuperseded)) return deoptimize(DeoptReason::Expected);  // It was removed.
  broker_.keep(*target.holder);
  // It may have been chosen because a test has shown the receiver's class.
  if (!target.is_static() && !target.holder->is_interface() && target.holder->super != nullptr)
    arguments[0] = known_as(arguments[0], *target.holder);
  if (try_intrinsic(target, arguments)) return;
  if (const BytecodeFlow* flow = flow_for_inlining(target, arguments)) return inline_call(target, *flow, arguments);
  emit_call(target, Dispatch::Direct, arguments);
}

void MethodBuilder::emit_call(Method& target, Dispatch dispatch, const Slots& arguments) {
  if (!path_) return;
  broker_.keep(*target.holder);
  Slots inputs = arguments;
  std::replace(inputs.begin(), inputs.end(), static_cast<Node*>(nullptr), graph_.constant(Type::Void, 0));
  Node* call = graph_.make(Op::Call, result_type(), inputs);
  call->method = &target;
  call->dispatch = dispatch;
  call->state = make_state(bci_, path_.slots);
  if (dispatch == Dispatch::Direct && broker_.only_reads(target)) call->alias = alias::kImmutable;
  if (call->type == Type::Ref && target.primitive == HandlePrimitive::None) {
    const std::string_view descriptor = target.descriptor().text();
    call->known = declared_type(*target.holder, target.info->descriptor, descriptor.substr(descriptor.rfind(')') + 1));
  }
  add_checkpoint();
  append(call);
  if (has_handler_in_use()) {
    constexpr double kThrowShare = 0.01;
    Block& from = *path_.block;
    append(graph_.make(Op::Catch, Type::Void));
    Path returned = path_;
    returned.block = graph_.new_block(from.frequency);
    path_.block = graph_.new_block(from.frequency * kThrowShare);
    add_edge(from, *returned.block);
    add_edge(from, *path_.block);
    Node* exception = append(graph_.make(Op::Caught, Type::Ref));
    exception->known = {&broker_.known_class(KnownClass::Throwable), false, true};
    throw_from_here(exception);
    path_ = std::move(returned);
  }
  if (call->type != Type::Void) push(call);
}

const BytecodeFlow* MethodBuilder::flow_for_inlining(Method& target, const Slots& arguments) {
  const size_t size = target.info->code_length;
  const bool returns_alike = ir::type_of(target.info->result) == result_type();
  if (size == 0 || !returns_alike || !flags.Inline || target.has_hint(hint::kDontInline) ||
      target.has_hint(hint::kReservedStackAccess) || !may_be_inlined(target) || has_intrinsic(target) ||
      !broker_.is_linked(*target.holder)) {
    return nullptr;
  }
  const bool is_forced = target.has_hint(hint::kForceInline | hint::kLambdaFormCompiled) || must_be_inlined(target);
  int nesting = 0;
  int recursion = 0;
  size_t frames_size = frame::size_of(*target.info);
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    ++nesting;
    frames_size += frame::size_of(*scope->method_.info);
    if (&scope->method_ == &target) ++recursion;
  }
  if (nesting >= kMostNesting || frames_size > Thread::kFrameImageSize / 2 || graph_.node_count() > kMostNodesToForce)
    return nullptr;
  const bool has_run = target.entry.load() != Method::first_call_entry || broker_.profile_of(target).exists();
  if (!has_run && size > kTrivialSize) return nullptr;
  if (!is_forced) {
    // Code such as a stream's passes through the same methods again for other receivers, whose classes are then known.
    const bool knows_receiver = !target.is_static() && (arguments[0]->is(Op::New) || arguments[0]->is(Op::Object));
    if (recursion > (knows_receiver ? 3 : 1) || (size > kTrivialSize && depth_ >= flags.MaxInlineLevel)) return nullptr;
    if (size > kTrivialSize) {
      const double frequency = path_.block->frequency;
      const bool takes_new_object = std::any_of(
          arguments.begin(), arguments.end(), [](const Node* value) { return value != nullptr && value->is(Op::New); });
      const bool is_hot = (frequency >= kHotShare || (takes_new_object && frequency >= kColdShare)) &&
                          broker_.profile_of(target).exists();
      if (frequency < kColdShare || size > static_cast<size_t>(is_hot ? flags.FreqInlineSize : flags.MaxInlineSize))
        return nullptr;
      if (compilation_.inlined_bytes > kMostInlinedBytes || graph_.node_count() > kMostNodesToInline) return nullptr;
      const Code* own = target.extras().optimized.load();
      const int64_t allowance = flags.InlineSmallCode * (takes_new_object ? 2 : 1);
      if (own != nullptr && own->optimized_info()->hot_size > allowance) return nullptr;
    }
  }
  const BytecodeFlow& flow =
      compilation_.flows.try_emplace(&target, *target.holder->file, *target.info, kFirstBci).first->second;
  if (!flow.is_supported()) return nullptr;
  if (!is_forced) compilation_.inlined_bytes += size;
  return &flow;
}

void MethodBuilder::inline_call(Method& target, const BytecodeFlow& flow, const Slots& arguments) {
  MethodBuilder callee(compilation_, target, flow, this);
  callee.caller_state_ = make_state(bci_, path_.slots);
  if (!target.is_static() && arguments[0]->is(Op::New)) callee.new_receiver_ = arguments[0];
  callee.depth_ = depth_ + (target.has_hint(hint::kForceInline | hint::kLambdaFormCompiled | hint::kHidden) ? 0 : 1);
  if (callee.profile_.calls() != 0) callee.frequency_per_count_ = path_.block->frequency / callee.profile_.calls();
  callee.path_ = {path_.block, arguments, {}, std::move(path_.facts)};
  callee.path_.slots.resize(callee.local_count_);
  if (!target.is_static() && !target.holder->is_interface())
    callee.learn_type(arguments[0], {target.holder, false, false});
  if (target.is(acc::kSynchronized))
    callee.lock(target.is_static() ? broker_.mirror(*target.holder) : arguments[0], kFirstBci);
  const double frequency = path_.block->frequency;
  callee.parse_blocks();

  callee.merge(callee.returns_);
  path_.block = compilation_.refusal == nullptr ? callee.path_.block : nullptr;
  if (!path_) return;
  // The estimates of the callee's loops need not add up.
  auto is_only_proof = [](const Node* node) {
    return node->type == Type::Proof ? !node->is(Op::Guard) : node->is(Op::Cast) || node->is(Op::Publish);
  };
  if (std::all_of(path_.block->nodes.begin(), path_.block->nodes.end(), is_only_proof))
    path_.block->frequency = frequency;
  path_.facts = std::move(callee.path_.facts);
  path_.slots.insert(path_.slots.end(), callee.path_.slots.begin(), callee.path_.slots.end());
}

}  // namespace ijen::ir
