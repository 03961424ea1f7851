// Everything is read out of the frame first, since making objects may collect. The new frames are then built apart, and
// the stub copies them over the stack, where this code's own frames are.
#include "deoptimization/deoptimize.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "code/attention_word.h"
#include "code/frame_layout.h"
#include "deoptimization/edits.h"
#include "deoptimization/site_contents.h"
#include "machine/stubs.h"
#include "runtime/allocation.h"
#include "runtime/monitors.h"
#include "thread/stack_walk.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

class Deoptimizer {
 public:
  Deoptimizer(Thread& thread, std::optional<Arguments> repeated_call)
      : thread_(thread),
        frame_(thread.anchor),
        site_(*frame_.optimized_site()),
        repeated_call_(repeated_call),
        handles_(thread),
        exception_(handles_.root(thread.take_exception())),
        contents_(handles_, frame_),
        scopes_(contents_.scopes) {}

  Resumption run() {
    // Code that makes no call checks no stack, but a handler that it leaves to the interpreter may call it again.
    if (reinterpret_cast<uintptr_t>(frame_.base()) < thread_.stack.limit) retire(frame_.code());
    if (has_returned() && !exception_) result_ = contents_.read_result();
    if (!contents_.make_objects(thread_).ok()) return abandon_frame();
    take_method_lock();
    if (thread_.java.debug.edits != nullptr) apply_edits(thread_, frame_, contents_);
    lay_out_frames();
    move_locks();
    thread_.exception = exception_;
    return write_frames();
  }

 private:
  using Held = SiteContents::Held;
  using Scope = SiteContents::Scope;

  bool has_returned() const { return site_.action == SiteAction::Call && !repeated_call_; }
  Value value_of(const Held& held) const { return contents_.value_of(held); }

  Resumption abandon_frame() {
    if (thread_.java.debug.edits != nullptr) drop_edits(thread_, frame_);
    exit_monitors_of(thread_, frame_.id());
    thread_.anchor = frame_.caller_anchor();
    return throwing_at(thread_.anchor);
  }

  // The interpreter has it before its first instruction.
  void take_method_lock() {
    Scope& scope = scopes_[0];
    if (site_.action != SiteAction::EntryCheck || !scope.method.is(acc::kSynchronized)) return;
    enter_monitor(thread_, scope.method.is_static() ? mirror_of(*scope.method.holder) : scope.slots[0].object,
                  frame_.id());
    scope.locks.emplace_back();
  }

  // The outermost keeps the base.
  void lay_out_frames() {
    uint8_t* base = frame_.base();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      scope->base = base;
      stack_pointer_ = base - frame::size_of(*scope->method.info);
      base = stack_pointer_ - 2 * sizeof(void*);
    }
  }

  // Gives each entry to its new frame, and puts those of eliminated objects in between.
  void move_locks() {
    const LockEntry* end = thread_.java.locks.top + 1;
    while (thread_.java.locks.top->frame_id() == frame_.id()) --thread_.java.locks.top;
    const std::vector<LockEntry> held(static_cast<const LockEntry*>(thread_.java.locks.top + 1), end);
    auto next = held.begin();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      for (const Held& lock : scope->locks) {
        LockEntry entry = lock.eliminated < 0 ? *next++ : LockEntry{value_of(lock).ref(), 0};
        if (lock.eliminated >= 0 && (entry.object->status().fetch_or(status::kHeld) & status::kHeld) != 0)
          entry.frame = LockEntry::kRecursive;
        entry.frame = (entry.frame & LockEntry::kRecursive) +
                      static_cast<uint32_t>(reinterpret_cast<uintptr_t>(scope->base)) + LockEntry::kFrameTag;
        thread_.java.locks.push(entry);
      }
    }
  }

  static const void* return_address_in(const Scope& scope) {
    return shared_entries.interpreter_returns[scope.instruction().op() - Op::invokevirtual];
  }

  Resumption write_frames() {
    for (const Argument& slot : repeated_call_.value_or(Arguments{})) scopes_[0].slots.push_back({slot.value()});
    uint8_t* lowest = stack_pointer_ - (exception_ ? sizeof(void*) : 0);
    auto put = [&](const uint8_t* address, auto value) {
      store_unaligned(thread_.frame_image + (address - lowest), value);
    };
    for (size_t i = 0; i < scopes_.size(); ++i) {
      const Scope& scope = scopes_[i];
      const Class& version = scope.method.version();
      put(scope.base + frame::kMethod, Meta(&scope.method));
      put(scope.base + frame::kContext, version.slots);
      put(scope.base + frame::kBytecode, scope.method.code().data() + scope.bci);
      put(scope.base + frame::kClassFile, version.file);
      put(scope.base + frame::kAttention, debugging::kEachInstruction);
      put(scope.base + frame::kFreeSlot, frame::slot_offset(FrameSlot{scope.slots.size()}));
      for (FrameSlot slot{0}; slot < std::ssize(scope.slots); ++slot)
        put(scope.base + frame::slot_offset(slot), value_of(scope.slots[slot]));
      if (i + 1 == scopes_.size()) break;
      put(scope.base, scopes_[i + 1].base);
      put(scope.base + frame::kReturnAddress, return_address_in(scopes_[i + 1]));
    }

    const void* pc = has_returned() ? return_address_in(scopes_[0]) : shared_entries.interpreter_resume;
    if (exception_) {
      // As if a call had thrown. Any of the interpreter's return addresses will do.
      put(lowest, shared_entries.interpreter_returns[0]);
      pc = address_of(Stub::Rethrow);
    }
    return {scopes_[0].base, lowest, pc, value_of(result_), static_cast<size_t>(frame_.base() - lowest)};
  }

  Thread& thread_;
  const JavaFrame frame_;
  const OptimizedSite& site_;
  const std::optional<Arguments> repeated_call_;
  HandleScope handles_;
  const Handle<> exception_;
  SiteContents contents_;
  std::vector<Scope>& scopes_;
  Held result_;
  uint8_t* stack_pointer_ = nullptr;
};

}  // namespace

Resumption deoptimize(Thread& thread) { return Deoptimizer(thread, std::nullopt).run(); }

Resumption deoptimize_to_repeat_call(Thread& thread, Arguments slots) { return Deoptimizer(thread, slots).run(); }

}  // namespace ijen
