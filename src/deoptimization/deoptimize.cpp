// Everything is read out of the frame first, since making objects may collect. The new frames are then built apart, and
// the stub copies them over the stack, where this code's own frames are.
#include "deoptimization/deoptimize.h"

#include <algorithm>

#include "classfile/bytecodes.h"
#include "code/attention_word.h"
#include "code/frame_layout.h"
#include "deoptimization/edits.h"
#include "deoptimization/interpreter_frame.h"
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
    // Code without calls does not check the stack, so a recursion through a handler that it leaves to the interpreter
    // could go on past the limit. Baseline code does check.
    if (reinterpret_cast<uintptr_t>(frame_.base()) < thread_.stack.limit) retire(frame_.code());
    if (has_returned() && !exception_) result_ = contents_.read_result();
    const Throws<> made = contents_.make_objects(thread_);
    if (!made.ok()) return abandon_frame();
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

  const void* place_in_interpreter() const {
    const Scope& innermost = scopes_.front();
    if (has_returned()) return return_address_in(innermost);
    // Optimized code takes a synchronized method's monitor only after its entry check.
    return site_.action == SiteAction::EntryCheck ? shared_entries.interpreter_locking
                                                  : shared_entries.interpreter_resume;
  }

  // The outermost frame keeps the base. Between two frames lie a return address and the saved base.
  void lay_out_frames() {
    uint8_t* base = frame_.base();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      scope->base = base;
      stack_pointer_ = base - frame::size_of(*scope->method.info);
      base = stack_pointer_ - 2 * sizeof(void*);
    }
  }

  // Takes the optimized frame's entries off the thread's lock stack, and gives them with the oldest first.
  std::vector<LockEntry> pop_locks() {
    LockStack& locks = thread_.java.locks;
    LockEntry* end = locks.top + 1;
    while (locks.top->frame_id() == frame_.id()) --locks.top;
    return {locks.top + 1, end};
  }

  // No other thread has seen the object, so it can be held only by an earlier entry of these frames. Gives whether it
  // is.
  static bool lock_eliminated(Ref<> object) { return (object->status().fetch_or(status::kHeld) & status::kHeld) != 0; }

  // Gives each lock to its new frame, and takes those of eliminated objects in between.
  void move_locks() {
    const std::vector<LockEntry> held = pop_locks();
    auto next_held = held.begin();
    for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
      const uint32_t frame_id = LockEntry::id_of_frame_at(scope->base);
      for (const Held& lock : scope->locks) {
        LockEntry entry{};
        if (lock.is_eliminated()) {
          entry.object = value_of(lock).ref();
          const bool is_recursive = lock_eliminated(entry.object);
          entry.frame = is_recursive ? LockEntry::kRecursive : 0;
        } else {
          entry = *next_held++;
        }
        entry.frame = frame_id + (entry.frame & LockEntry::kRecursive);
        thread_.java.locks.push(entry);
      }
    }
  }

  // The interpreter has one for each of the invoke instructions, in the order of their opcodes.
  static const void* return_address_in(const Scope& scope) {
    return shared_entries.interpreter_returns[scope.instruction().op() - Op::invokevirtual];
  }

  // Where the thread's frame image has what is to be at that address of the stack.
  uint8_t* in_image(const uint8_t* address) const { return thread_.frame_image + (address - image_start_); }

  // `caller` is null for the outermost, which keeps the optimized frame's link to its caller.
  void write_frame(const Scope& scope, const Scope* caller) const {
    uint8_t* base = in_image(scope.base);
    const auto slot_count = static_cast<int>(scope.slots.size());
    make_interpreter_frame(base, scope.method, scope.bci, slot_count - scope.method.info->max_locals);
    store_unaligned(base + frame::kAttention, debugging::kEachInstruction);
    for (FrameSlot slot{0}; slot < slot_count; ++slot)
      store_unaligned(base + frame::slot_offset(slot), value_of(scope.slots[slot]));
    if (caller == nullptr) return;
    store_unaligned(base, caller->base);
    store_unaligned(base + frame::kReturnAddress, return_address_in(*caller));
  }

  Resumption write_frames() {
    Scope& innermost = scopes_.front();
    if (repeated_call_) {
      for (const Argument& slot : *repeated_call_) innermost.slots.push_back({slot.value()});
    }
    image_start_ = exception_ ? stack_pointer_ - sizeof(void*) : stack_pointer_;
    for (size_t i = 0; i < scopes_.size(); ++i)
      write_frame(scopes_[i], i + 1 < scopes_.size() ? &scopes_[i + 1] : nullptr);

    const void* pc = place_in_interpreter();
    if (exception_) {
      // It goes on as if a call had thrown, for which any of the interpreter's return addresses will do.
      store_unaligned(in_image(image_start_), shared_entries.interpreter_returns[0]);
      pc = address_of(Stub::Rethrow);
    }
    return {innermost.base, image_start_, pc, value_of(result_), static_cast<size_t>(frame_.base() - image_start_)};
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
  uint8_t* stack_pointer_ = nullptr;  // Of the innermost new frame.
  uint8_t* image_start_ = nullptr;    // The lowest address of the stack that is replaced.
};

}  // namespace

Resumption deoptimize(Thread& thread) { return Deoptimizer(thread, std::nullopt).run(); }

Resumption deoptimize_to_repeat_call(Thread& thread, Arguments slots) { return Deoptimizer(thread, slots).run(); }

}  // namespace ijen
