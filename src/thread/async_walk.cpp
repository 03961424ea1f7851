#include "thread/async_walk.h"

#include <sched.h>

#include <algorithm>
#include <csetjmp>
#include <csignal>

#include "classfile/bytecodes.h"
#include "code/address_map.h"
#include "code/code.h"
#include "code/frame_layout.h"
#include "code/interruption.h"
#include "code/optimized_info.h"
#include "code/shared_code.h"
#include "object/known.h"
#include "object/living_members.h"
#include "thread/continuation_entry.h"
#include "thread/stack_walk.h"

namespace ijen {
namespace {

using End = WalkedStack::End;
using ReturnSlot = const uint8_t**;

// How far a return address may lie above the stack pointer: a stub may have saved every register.
constexpr int kMostWordsOfStubs = 160;
// Compiled code pushes up to so many bytes around the call of a stub.
constexpr ptrdiff_t kMostPushedBytes = 32;
// The stub through which C++ calls Java has a frame no larger than this.
constexpr ptrdiff_t kLargestCallStubFrame = 128;

constinit std::atomic<bool> is_heap_closed = false;
constinit std::atomic<int> walks_in_heap = 0;
thread_local constinit sigjmp_buf* walk_recovery = nullptr;

template <class T>
T word_at(const uint8_t* base, int offset) {
  return load_unaligned<T>(base + offset);
}

Method* method_in_frame(const uint8_t* base) { return living_method_at(word_at<uint32_t>(base, frame::kMethod)); }

std::optional<ShortBci> bci_of_address(const Method& method, const uint8_t* bytecode) {
  if (method.is(acc::kNative | acc::kAbstract)) return std::nullopt;
  const Bytes code = method.code();
  const auto distance = static_cast<size_t>(bytecode - code.data());
  return distance < code.size() ? std::optional(ShortBci{distance}) : std::nullopt;
}

// Whether a call by that code, from a frame with that base, would leave its return address there.
bool could_have_called(const Code& code, Anchor anchor) {
  const ptrdiff_t size = anchor.frame - reinterpret_cast<uint8_t*>(anchor.return_address + 1);
  auto has_size = [&](ptrdiff_t expected) { return size >= expected && size <= expected + kMostPushedBytes; };
  switch (code.kind()) {
    case CodeKind::Stub: return false;
    case CodeKind::CallStub: return size >= -frame::kSavedAnchor && size <= kLargestCallStubFrame;
    case CodeKind::ContinuationEntry: return size >= ContinuationEntry::kFrameSize;
    case CodeKind::Optimized: return has_size(code.optimized_info()->frame_size);
    default: break;
  }
  const Method* method = size >= -frame::kMethod ? method_in_frame(anchor.frame) : nullptr;
  if (method == nullptr) return false;
  if (code.kind() == CodeKind::NativeEntry) return has_size(frame::size_for(method->info->argument_slots));
  return (code.kind() == CodeKind::Interpreter || code.method() == method) && has_size(frame::size_of(*method->info));
}

bool is_frameless(const Code& code) { return code.kind() == CodeKind::Optimized && !code.optimized_info()->has_frame; }

// The method that the frame is calling, as far as its constant pool tells. Null if it is not at a call.
Method* callee_of(const SampledFrame& frame) {
  if (frame.tier == FrameTier::Native) return nullptr;
  const Instruction instruction(frame.method->code().data(), frame.bci);
  const Class& version = frame.method->version();
  if (!is_between(instruction.op(), Op::invokevirtual, Op::invokeinterface)) return nullptr;
  return version.slot(instruction.pool_index()).method.resolved;
}

// Whether its entry is a stub or a leaf of its own, which has no frame.
bool is_intrinsic(const Method& method) {
  const void* entry = method.entry.load(std::memory_order_relaxed);
  const Code* code = Code::containing_if_any(entry);
  if (code != nullptr && code->kind() != CodeKind::Stub) return false;
  return entry != Method::first_call_entry && method.primitive == HandlePrimitive::None &&
         !method.has_mark(Method::kSuperseded);
}

class AsyncWalk {
 public:
  AsyncWalk(const Thread& thread, std::span<SampledFrame> frames) : thread_(thread), frames_(frames) {}

  // `walk` is false if it has failed. A fault in it is one more way to fail.
  WalkedStack run(FunctionRef<bool()> walk);
  bool from_interruption(const ucontext_t& context);
  bool from_anchor(Anchor anchor);

 private:
  bool is_on_stack(const void* address) const;
  bool has_anchor_above(const Interruption& at) const;
  bool enter_heap();
  void add(Method& method, ShortBci bci, FrameTier tier);
  void add_optimized(const Code& code, const uint8_t* pc, bool is_at_call);
  bool add_frame(const Code& code, const uint8_t* pc, const uint8_t* base, bool is_at_call);
  bool add_frozen_frames(const ContinuationEntry& entry);
  void note_virtual_thread();
  void add_intrinsic_on_top(const Interruption& at);

  bool from_generated_code(const Interruption& at);
  bool from_interpreter(const Interruption& at);
  bool from_words_above(ReturnSlot slot, uint8_t* base);

  const Thread& thread_;
  std::span<SampledFrame> frames_;
  WalkedStack result_;
  bool is_in_heap_ = false;
};

WalkedStack AsyncWalk::run(FunctionRef<bool()> walk) {
  // To the checked build a handler is foreign code. Another profiler's handler may have interrupted a walk.
  const uint32_t epoch = checks::kEnabled ? std::exchange(checks::epoch, checks::kNoEpoch) : checks::kNoEpoch;
  sigjmp_buf* const outer_recovery = walk_recovery;
  sigjmp_buf recovery;
  if (sigsetjmp(recovery, 0) == 0) {  // NOLINT(cert-err52-cpp)
    walk_recovery = &recovery;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (!walk()) result_.end = End::Failed;
  } else {
    result_.end = End::Failed;
  }
  std::atomic_signal_fence(std::memory_order_seq_cst);
  walk_recovery = outer_recovery;
  if (is_in_heap_) --walks_in_heap;
  if (checks::kEnabled) checks::epoch = epoch;
  if (result_.end == End::Failed) result_.frame_count = 0;
  if (result_.activity != Activity::Stopped && is_heap_closed) result_.activity = Activity::Pause;
  return result_;
}

bool AsyncWalk::is_on_stack(const void* address) const {
  const auto bits = reinterpret_cast<uintptr_t>(address);
  return bits % sizeof(void*) == 0 && bits > thread_.stack.end && bits < thread_.stack.base;
}

// If this is true, no safepoint does any work until the walk has ended.
bool AsyncWalk::enter_heap() {
  if (!std::exchange(is_in_heap_, true)) ++walks_in_heap;
  return !is_heap_closed;
}

void AsyncWalk::add(Method& method, ShortBci bci, FrameTier tier) {
  if (method.holder->has(trait::kDead)) {
    result_.end = End::Failed;  // Only a leftover on the stack can name it.
  } else if (result_.frame_count < std::ssize(frames_)) {
    frames_[result_.frame_count++] = {&method, bci, tier};
  } else if (result_.end == End::Whole) {
    result_.end = End::Truncated;
  }
}

void AsyncWalk::add_optimized(const Code& code, const uint8_t* pc, bool is_at_call) {
  const OptimizedInfo& info = *code.optimized_info();
  auto tier_of = [](bool has_caller) { return has_caller ? FrameTier::Inlined : FrameTier::Optimized; };
  const OptimizedSite* site = is_at_call ? info.site_at(pc - code.start()) : nullptr;
  if (site != nullptr && site->scope != InlineScope::kNone) {
    for (int32_t number = site->scope; number != InlineScope::kNone; number = info.scopes[number].caller) {
      const InlineScope& scope = info.scopes[number];
      add(*scope.method, scope.bci, tier_of(scope.caller != InlineScope::kNone));
    }
    return;
  }
  const AddressMap map(code);
  for (Origin origin = map.origin_at(is_at_call ? pc - 1 : pc); origin.is_known(); origin = map.caller_of(origin))
    add(map.method_of(origin), origin.bci, tier_of(origin.call != Origin::kRoot));
}

// False if that is no Java frame of that code.
bool AsyncWalk::add_frame(const Code& code, const uint8_t* pc, const uint8_t* base, bool is_at_call) {
  if (code.kind() == CodeKind::Optimized) {
    add_optimized(code, pc, is_at_call);
    return true;
  }
  if (code.kind() == CodeKind::Baseline) {
    if (is_at_call && word_at<Meta<Method>>(base, frame::kMethod) != code.method()) return false;
    add(*code.method(), code.bci_near(pc), FrameTier::Baseline);
    return true;
  }
  Method* method = method_in_frame(base);
  if (method == nullptr || code.kind() == CodeKind::Stub) return false;
  if (code.kind() == CodeKind::NativeEntry) {
    add(*method, ShortBci{0}, FrameTier::Native);
  } else {
    const std::optional<ShortBci> bci = bci_of_address(*method, word_at<const uint8_t*>(base, frame::kBytecode));
    add(*method, bci.value_or(ShortBci{0}), FrameTier::Interpreted);
  }
  return true;
}

bool AsyncWalk::add_frozen_frames(const ContinuationEntry& entry) {
  // The load barrier would take a lock. A concurrent evacuation begins only at a safepoint.
  if (result_.end == End::Whole && (!enter_heap() || barrier::is_evacuating())) {
    result_.end = End::Truncated;
    return true;
  }
  for (FrozenPlace place = FrozenPlace::newest_of(&entry.continuation()); place && result_.end == End::Whole;
       place = place.next()) {
    const Anchor anchor = place.anchor();
    const Code* code = Code::containing_if_any(*anchor.return_address);
    if (code == nullptr || !add_frame(*code, *anchor.return_address, anchor.frame, true)) return false;
  }
  return true;
}

void AsyncWalk::note_virtual_thread() {
  if (enter_heap()) result_.virtual_thread_id = known::Thread_tid.get(thread_.java.current);
}

void AsyncWalk::add_intrinsic_on_top(const Interruption& at) {
  const bool is_in_callee = at.is_at_call || Code::containing(at.pc)->kind() == CodeKind::Stub;
  Method* callee = is_in_callee && result_.frame_count > 0 ? callee_of(frames_[0]) : nullptr;
  if (callee == nullptr || !is_intrinsic(*callee)) return;
  add(*callee, ShortBci{0}, FrameTier::Optimized);  // Only for its room.
  std::shift_right(frames_.begin(), frames_.begin() + result_.frame_count, 1);
  frames_[0] = {callee, ShortBci{0}, callee->is(acc::kNative) ? FrameTier::Native : FrameTier::Optimized};
}

bool AsyncWalk::from_anchor(Anchor anchor) {
  for (const void* newer = nullptr; anchor.frame != nullptr;) {
    const bool is_in_order = anchor.return_address > newer && static_cast<void*>(anchor.return_address) < anchor.frame;
    if (!is_in_order || !is_on_stack(anchor.return_address) || !is_on_stack(anchor.frame)) return false;
    newer = anchor.frame;
    const uint8_t* pc = *anchor.return_address;
    const Code* code = Code::containing_if_any(pc);
    if (code == nullptr) return false;

    if (code->kind() == CodeKind::CallStub) {
      anchor = word_at<Anchor>(anchor.frame, frame::kSavedAnchor);
      continue;
    }
    if (code->kind() == CodeKind::ContinuationEntry) {
      // At any other address it is entering, thawing or leaving, which counts as the work of its caller.
      const ContinuationEntry& entry = ContinuationEntry::in_frame(anchor.frame);
      if (pc == shared_entries.thaw_barrier && !add_frozen_frames(entry)) return false;
      const bool is_running = pc == shared_entries.thaw_barrier || pc == shared_entries.continuation_end;
      if (is_running && entry.is_virtual_thread()) break;
    } else if (!add_frame(*code, pc, anchor.frame, true)) {
      return false;
    }
    if (result_.end != End::Whole) break;
    anchor = anchor_above(anchor.frame);
  }
  if (anchor.frame != nullptr && thread_.java.current != thread_.java.object) note_virtual_thread();
  return true;
}

// Passes over what stubs have pushed, and over code that has no frame. `base` is that of the newest frame, which may be
// a stub's own. Older words that happen to lie there are told from the return address by their distance from the base.
bool AsyncWalk::from_words_above(ReturnSlot slot, uint8_t* base) {
  for (int count = 0; count < kMostWordsOfStubs && is_on_stack(slot) && is_on_stack(base); ++count, ++slot) {
    if (reinterpret_cast<uint8_t*>(slot) == base) {
      base = anchor_above(base).frame;
      continue;
    }
    const Code* code = Code::containing_if_any(*slot);
    if (code == nullptr) continue;
    const bool is_just_below_base = reinterpret_cast<uint8_t*>(slot + 1) == base;
    if (is_frameless(*code) && !is_just_below_base) {
      // It calls nothing but stubs, so one that is not the newest frame is a leftover.
      if (result_.frame_count == 0) add_optimized(*code, *slot, true);
    } else if (could_have_called(*code, {base, slot})) {
      return from_anchor({base, slot});
    }
  }
  return false;
}

// Whether the anchor is that of a call which is under way from that frame or an older one, and not of an earlier call.
bool AsyncWalk::has_anchor_above(const Interruption& at) const {
  const Anchor anchor = thread_.anchor;
  if (static_cast<void*>(anchor.return_address) < at.stack_pointer - sizeof(void*)) return false;
  const Code* code = is_on_stack(anchor.return_address) ? Code::containing_if_any(*anchor.return_address) : nullptr;
  if (code == nullptr || !could_have_called(*code, anchor)) return false;
  // The VM's C++ and a stub that calls native code have frames of their own below a native method's.
  return anchor.frame == at.frame || code->kind() == CodeKind::NativeEntry;
}

bool AsyncWalk::from_interpreter(const Interruption& at) {
  const void* pc = at.pc;
  if (pc < shared_entries.interpreter_locking) {
    // This is its entry, and the frame does not name the method yet.
    if (Method* callee = living_method_at(at.callee)) add(*callee, ShortBci{0}, FrameTier::Interpreted);
    if (pc < shared_entries.interpreter_uncounted)
      return from_anchor({at.frame, reinterpret_cast<ReturnSlot>(at.stack_pointer)});
    return from_anchor(anchor_above(at.frame));
  }
  Method* method = method_in_frame(at.frame);
  if (method == nullptr) return false;
  std::optional<ShortBci> bci = bci_of_address(*method, at.bytecode);
  if (!bci) bci = bci_of_address(*method, word_at<const uint8_t*>(at.frame, frame::kBytecode));
  add(*method, bci.value_or(ShortBci{0}), FrameTier::Interpreted);
  return from_anchor(anchor_above(at.frame));
}

bool AsyncWalk::from_generated_code(const Interruption& at) {
  const Code* code = Code::containing_if_any(at.pc);
  if (code == nullptr || !is_on_stack(at.frame) || !is_on_stack(at.stack_pointer)) return false;
  const auto top = reinterpret_cast<ReturnSlot>(at.stack_pointer);
  const CodeKind kind = code->kind();
  result_.activity = Activity::Java;

  if (is_frameless(*code)) {
    // Its way to the VM builds a frame after all, and moves the return addresses about.
    if (at.pc >= code->start() + code->optimized_info()->stub_offset) return false;
    add_optimized(*code, at.pc, at.is_at_call);
    return from_words_above(top, at.frame);
  }
  if (kind == CodeKind::Stub) {
    if (!at.is_at_call || !has_anchor_above(at)) return from_words_above(top, at.frame);
    result_.activity = Activity::Vm;
    return from_anchor(thread_.anchor);
  }
  if (at.is_at_call) {
    if (kind == CodeKind::NativeEntry || kind == CodeKind::ContinuationEntry) result_.activity = Activity::Vm;
    return from_anchor(kind == CodeKind::ContinuationEntry ? anchor_above(at.frame) : Anchor{at.frame, top - 1});
  }

  ReturnSlot outside = return_address_outside_frame(at);
  if (kind == CodeKind::CallStub) {
    const bool has_saved_anchor = outside == nullptr && at.stack_pointer <= at.frame + frame::kSavedAnchor;
    return from_anchor(has_saved_anchor ? word_at<Anchor>(at.frame, frame::kSavedAnchor) : thread_.anchor);
  }
  if (outside != nullptr) {
    if (is_compiled(kind)) add_frame(*code, at.pc, nullptr, false);
    return from_anchor({at.frame, outside});
  }
  if (kind == CodeKind::Interpreter) return from_interpreter(at);
  if (kind != CodeKind::ContinuationEntry && !add_frame(*code, at.pc, at.frame, false)) return false;
  return from_anchor(anchor_above(at.frame));
}

bool AsyncWalk::from_interruption(const ucontext_t& context) {
  if (!thread_.is_running()) return from_anchor(thread_.anchor);
  result_.activity = Activity::Vm;
  std::optional<Interruption> at = interruption_of(context);
  if (Code::containing_if_any(at->pc) == nullptr) at = unwind_to_generated_code();
  if (!at) return from_anchor(thread_.anchor);
  if (!from_generated_code(*at)) return false;
  if (result_.end != End::Failed) add_intrinsic_on_top(*at);
  return true;
}

}  // namespace

WalkedStack walk_interrupted_stack(const Thread& thread, const ucontext_t& context, std::span<SampledFrame> frames) {
  AsyncWalk walk(thread, frames);
  return walk.run([&] { return walk.from_interruption(context); });
}

// The thread may come and go unnoticed. But nothing is freed while the list is held, so even then each frame is of a
// method that is alive.
WalkedStack walk_stopped_stack(const Thread& thread, std::span<SampledFrame> frames) {
  AsyncWalk walk(thread, frames);
  return walk.run([&] {
    if (thread.is_running()) return false;
    const Anchor anchor = thread.anchor;
    return walk.from_anchor(anchor) && !thread.is_running() && thread.anchor.frame == anchor.frame;
  });
}

void abandon_walk_at_fault(const ucontext_t& context) {
  if (walk_recovery == nullptr) return;
  // A profiler's handler may have come before the VM's, and blocked the signal.
  pthread_sigmask(SIG_SETMASK, &context.uc_sigmask, nullptr);
  siglongjmp(*walk_recovery, 1);
}

HeapClosedToWalks::HeapClosedToWalks() {
  is_heap_closed = true;
  while (walks_in_heap != 0) sched_yield();
}

HeapClosedToWalks::~HeapClosedToWalks() { is_heap_closed = false; }

}  // namespace ijen
