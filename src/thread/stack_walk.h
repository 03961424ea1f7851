// Walking a thread's Java frames, newest first: for (const JavaFrame& frame : JavaStack(thread)).
//
// The thread is the current one or is stopped at a safepoint. Native methods have frames too. A walk may be kept while
// its thread calls Java, as long as the frames that it has yet to show are still there. A frame of optimized code is
// shown once for each method that is inlined where it stands, with the same base.
//
// A walk shows a continuation's frames whether they are on the stack or frozen in the heap. That of a virtual thread
// ends at its oldest frame, and does not go on into its carrier's.
#pragma once

#include <span>
#include <vector>

#include "code/code.h"
#include "object/class.h"
#include "thread/frozen_place.h"
#include "thread/handle.h"
#include "thread/thread.h"

namespace ijen {

struct InlineScope;
struct OptimizedSite;

// Where the caller of the frame with that base stands. A base points at the caller's, and the return address lies
// above.
inline Anchor anchor_above(uint8_t* base) {
  return {*reinterpret_cast<uint8_t**>(base), reinterpret_cast<const uint8_t**>(base) + 1};
}

class JavaFrame {
 public:
  JavaFrame() = default;
  // The newest Java frame at or below the anchor.
  explicit JavaFrame(Anchor anchor);
  // The newest one of a continuation that is not running. The handle outlives the walk.
  static JavaFrame of_unmounted(Handle<> continuation);

  explicit operator bool() const { return code_ != nullptr; }

  Method& method() const;
  Bci bci() const;                    // 0 in a native method.
  Value local(FrameSlot slot) const;  // Not in optimized code.
  bool is_compiled() const;
  const OptimizedSite* optimized_site() const { return site_; }  // Null in other code.
  // The monitors that it holds, oldest first, out of those of its thread.
  std::span<const LockEntry> locks(std::span<const LockEntry> all) const;
  std::span<const LockEntry> locks(const Thread& thread) const { return locks(thread.java.locks.all()); }
  // As LockEntry::frame has it.
  uint32_t id() const;

  // The addresses of a frozen frame are good until the next safepoint, and only a ReadableFrame shows its references.
  bool is_frozen() const { return static_cast<bool>(frozen_); }
  Anchor anchor() const { return frozen_ ? frozen_.anchor() : anchor_; }
  uint8_t* base() const { return anchor().frame; }
  const uint8_t* pc() const { return *anchor().return_address; }
  const Code& code() const { return *code_; }

  // Where the thread will be once this frame is gone, which may be in a stub that has called it. Not if it is frozen.
  Anchor caller_anchor() const;
  // The next older Java frame, past any C++ frames.
  JavaFrame caller() const;
  // The same, past all methods that share its base.
  JavaFrame caller_of_code() const;

  // Those of all the methods that share its base: its slots, and copies of what its code needs to be alive.
  void visit_references(RefVisitor visit) const;
  // Only the slots. Not if it is frozen. A local that will not be read again may be cleared instead, since a later walk
  // could show it. The second form leaves that to `visit_dead`.
  void visit_slots(RefVisitor visit) const;
  void visit_slots(RefVisitor visit, RefVisitor visit_dead) const;

  // Exactly the frame that stands at the anchor, though it be a stub's.
  static JavaFrame at(Anchor anchor);

 private:
  friend class ReadableFrame;

  static JavaFrame in_heap(const FrozenPlace& place, Anchor entry);
  void find_site();

  // Of a frozen frame, this is where the walk goes on after the oldest one.
  Anchor anchor_;
  const Code* code_ = nullptr;
  const OptimizedSite* site_ = nullptr;
  const InlineScope* scope_ = nullptr;
  FrozenPlace frozen_;
};

// A frame whose slots can all be read through its addresses: the frame itself, or a copy if it is frozen. The copy's
// references are good until the next safepoint, and it has no caller.
class ReadableFrame {
 public:
  explicit ReadableFrame(const JavaFrame& frame);

  const JavaFrame& operator*() const { return frame_; }
  const JavaFrame* operator->() const { return &frame_; }

 private:
  std::vector<uint64_t> words_;
  JavaFrame frame_;
};

class JavaStack {
 public:
  // That of the thread that is running: the virtual thread, if one is mounted.
  explicit JavaStack(const Thread& thread) : frame_(thread.anchor) {}
  explicit JavaStack(const JavaFrame& newest) : frame_(newest) {}
  // Without the frames of a virtual thread that it carries.
  static JavaStack of_platform_thread(const Thread& thread);
  // Those of the virtual thread, and then the carrier's.
  static JavaStack of_both(const Thread& thread);

  struct End {};
  JavaStack begin() const { return *this; }
  static End end() { return {}; }
  bool operator!=(End /*end*/) const { return static_cast<bool>(frame_); }
  const JavaFrame& operator*() const { return frame_; }
  void operator++() {
    frame_ = frame_.caller();
    if (!frame_) frame_ = JavaFrame(std::exchange(rest_, {}));
  }

 private:
  JavaFrame frame_;
  Anchor rest_;
};

// Null unless a virtual thread is mounted, and its continuation is running.
const ContinuationEntry* entry_of_virtual_thread(const Thread& thread);

// Each frame that lies on the thread's stack, once, with the entries of continuations. For the collectors.
void for_each_frame_on_stack(const Thread& thread, FunctionRef<void(const JavaFrame&)> visit);

// The analysis of a method with bytecode, made on first use.
const FrameMap& frame_map_of(Method& method);

}  // namespace ijen
