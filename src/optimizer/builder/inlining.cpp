// Deciding which calls to inline, and building the callee in place of the call.
//
// The quick stage decides when it gets to the call, from the callee's size and the call's frequency. The later ones
// follow a plan (inlining_plan.h). Whatever the JDK marks as forced, such as the adapters of method handles, is inlined
// if it can be at all.
#include <algorithm>

#include "base/flags.h"
#include "code/compile_commands.h"
#include "code/frame_layout.h"
#include "intrinsics/intrinsics.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

constexpr size_t kTrivialSize = 12;  // In bytes. Such a method is hardly larger than its call.
constexpr size_t kMostInlinedBytes = 8000;
constexpr uint32_t kMostNodesToInline = 9000, kMostNodesToForce = 30'000;
constexpr int kMostNesting = 48;
// A call is hot if it is made in this share of the compiled method's runs, and cold below the second.
constexpr double kHotShare = 0.1, kColdShare = 0.002;
constexpr uint16_t kForcingHints = hint::kForceInline | hint::kLambdaFormCompiled;

bool is_trivial(const Method& method) { return method.info->code_length <= kTrivialSize; }

bool is_new_object(const Node* value) { return value != nullptr && (value->is(Op::New) || value->is(Op::Box)); }

bool is_only_bookkeeping(const Node* node) {
  if (node->type == Type::Proof) return !node->is(Op::Guard);
  return node->is(Op::Cast) || node->is(Op::Publish);
}

}  // namespace

const BytecodeFlow* MethodBuilder::flow_for_inlining(Method& target, const Slots& arguments) {
  if (!can_inline(target) || !has_room_to_inline(target)) return nullptr;
  // If it has never run, nothing that it names is resolved yet.
  const bool has_run = target.entry.load() != Method::first_call_entry || broker_.profile_of(target).exists();
  if (!has_run && !is_trivial(target)) return nullptr;
  const bool is_forced = target.has_hint(kForcingHints) || must_be_inlined(target);
  if (!is_forced && (recurses_too_deeply(target, arguments) || !is_worth_inlining(target, arguments))) return nullptr;

  const auto [entry, is_new] = compilation_.flows.try_emplace(&target, *target.holder->file, *target.info, kFirstBci);
  const BytecodeFlow& flow = entry->second;
  if (!flow.is_supported()) return nullptr;
  if (!is_forced) compilation_.inlined_bytes += target.info->code_length;
  return &flow;
}

bool MethodBuilder::may_change_current_thread() const {
  const MethodBuilder* outermost = this;
  while (outermost->caller_ != nullptr) outermost = outermost->caller_;
  return outermost->method_.has_hint(hint::kChangesCurrentThread);
}

bool MethodBuilder::can_inline(Method& target) {
  if (target.has_hint(hint::kChangesCurrentThread) && !may_change_current_thread()) return false;
  if (!flags.Inline || target.info->code_length == 0 || ir::type_of(target.info->result) != result_type()) return false;
  if (target.has_hint(hint::kDontInline | hint::kReservedStackAccess) || !may_be_inlined(target)) return false;
  return !has_intrinsic(target) && broker_.is_linked(*target.holder);
}

// Deoptimization must have room for the interpreter's frames of all methods that are inlined at one place.
bool MethodBuilder::has_room_to_inline(const Method& target) const {
  int nesting = 0;
  size_t frames_size = frame::size_of(*target.info);
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    ++nesting;
    frames_size += frame::size_of(*scope->method_.info);
  }
  return nesting < kMostNesting && frames_size <= Thread::kFrameImageSize / 2 &&
         graph_.node_count() <= kMostNodesToForce;
}

// Code such as a stream's passes through the same methods again for other receivers. That is no true recursion, which
// shows in that the receivers are known.
bool MethodBuilder::recurses_too_deeply(const Method& target, const Slots& arguments) const {
  constexpr int kMostRecursion = 1, kMostRecursionForKnownReceiver = 3;
  int recursion = 0;
  for (const MethodBuilder* scope = this; scope != nullptr; scope = scope->caller_) {
    if (&scope->method_ == &target) ++recursion;
  }
  const bool knows_receiver = !target.is_static() && (arguments[0]->is(Op::New) || arguments[0]->is(Op::Object));
  return recursion > (knows_receiver ? kMostRecursionForKnownReceiver : kMostRecursion);
}

bool MethodBuilder::is_worth_inlining(Method& target, const Slots& arguments) {
  if (is_trivial(target)) return true;
  if (context_ != nullptr) return compilation_.trial_frequency ? is_worth_trying(target) : is_planned(target);
  const double frequency = path_.block->frequency;
  if (depth_ >= flags.MaxInlineLevel || frequency < kColdShare) return false;

  // A new object would escape through the call, so inlining may save its allocation too.
  const bool takes_new_object = std::ranges::any_of(arguments, is_new_object);
  const bool is_hot = (frequency >= kHotShare || takes_new_object) && broker_.profile_of(target).exists();
  const int64_t size = target.info->code_length;
  if (size > (is_hot ? flags.FreqInlineSize : flags.MaxInlineSize)) return false;
  if (compilation_.inlined_bytes > kMostInlinedBytes || graph_.node_count() > kMostNodesToInline) return false;

  // If it has optimized code of its own, that shows how large it gets with all that it inlines.
  const Code* own_code = target.extras().optimized.load();
  const int64_t most_code_size = takes_new_object ? 2 * flags.InlineSmallCode : flags.InlineSmallCode;
  return own_code == nullptr || own_code->optimized_info()->hot_size <= most_code_size;
}

bool MethodBuilder::is_worth_trying(const Method& target) {
  constexpr int kGenerosity = 3;  // Over the limits of the quick stage.
  constexpr uint32_t kMostNodesInTrial = 16'000;
  if (graph_.node_count() > kMostNodesInTrial) refuse("the trial is too large");
  const int64_t size = target.info->code_length;
  return path_ && depth_ < kGenerosity * flags.MaxInlineLevel && size <= kGenerosity * flags.FreqInlineSize &&
         path_.block->frequency >= *compilation_.trial_frequency * static_cast<double>(size);
}

bool MethodBuilder::is_planned(const Method& target) const {
  const CallContext* callee = context_->find_callee(bci_, target);
  return callee != nullptr && callee->is_chosen;
}

void MethodBuilder::note_size(const Node& node) {
  if (is_only_bookkeeping(&node) || node.is(Op::Checkpoint)) return;
  constexpr double kSizeOfCall = 4;
  double size = 1;
  double time = 1;
  if (node.is(Op::Call) || node.is_allocation()) {
    size = kSizeOfCall;
    time = kCostOfCall;
  }
  context_->trial.size += size;
  context_->trial.work += time * path_.block->frequency;
}

void MethodBuilder::note_saving(double instructions) {
  if (compilation_.trial_frequency && path_) context_->trial.benefit += instructions * path_.block->frequency;
}

void MethodBuilder::inline_call(Method& target, const BytecodeFlow& flow, const Slots& arguments) {
  const double frequency = path_.block->frequency;
  MethodBuilder callee(compilation_, target, flow, this);
  callee.caller_state_ = make_state(bci_, path_.slots);
  const Origin origin{call_number_, bci_};
  graph_.inlined_calls.push_back({callee.method_number_, origin});
  callee.call_number_ = std::min<size_t>(graph_.inlined_calls.size(), Origin::kUnknown);
  callee.depth_ = target.has_hint(kForcingHints | hint::kHidden) ? depth_ : depth_ + 1;
  if (callee.profile_.calls() != 0) callee.frequency_per_count_ = frequency / callee.profile_.calls();
  callee.path_ = {path_.block, arguments, {}, std::move(path_.facts)};
  callee.path_.slots.resize(callee.local_count_);
  callee.entry_frequency_ = frequency;
  callee.hottest_new_in_callers_ = std::max(hottest_new_in_callers_, hottest_new_object(path_.slots));
  if (context_ != nullptr) callee.context_ = &context_->callee(bci_, target);
  if (compilation_.trial_frequency) callee.context_->trial.is_inlined = true;
  callee.note_saving(kCostOfCall +
                     kCostOfObject * static_cast<double>(std::ranges::count_if(arguments, is_new_object)));
  if (!target.is_static()) {
    Node* receiver = arguments[0];
    if (receiver->is(Op::New)) callee.new_receiver_ = receiver;
    if (!target.holder->is_interface()) callee.learn_type(receiver, {.klass = target.holder});
  }
  if (callee.is_synchronized()) callee.lock_method();
  callee.build_blocks();
  callee.merge(callee.returns_);
  graph_.origin = origin;

  path_.block = compilation_.refusal == nullptr ? callee.path_.block : nullptr;
  if (!path_) return;
  // The frequencies of the callee's blocks are estimates, and need not add up to that of the call.
  if (std::ranges::all_of(path_.block->nodes, is_only_bookkeeping)) path_.block->frequency = frequency;
  if (std::ranges::any_of(callee.path_.slots, is_new_object)) callee.note_saving(kCostOfObject);
  path_.facts = std::move(callee.path_.facts);
  path_.slots.insert(path_.slots.end(), callee.path_.slots.begin(), callee.path_.slots.end());
}

}  // namespace ijen::ir
