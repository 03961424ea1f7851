// Walking a thread's Java frames, newest first: for (const JavaFrame& frame : JavaStack(thread)).
//
// The thread is the current one or is stopped at a safepoint. Native methods have frames too. A walk may be kept while
// its thread calls Java, as long as the frames that it has yet to show are still there. A frame of optimized code is
// shown once for each method that is inlined where it stands, with the same base.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

struct InlineScope;
struct OptimizedSite;

class JavaFrame {
 public:
  JavaFrame() = default;
  // The newest Java frame at or below the anchor.
  explicit JavaFrame(Anchor anchor);

  explicit operator bool() const { return base_ != nullptr; }
  Method& method() const;
  Bci bci() const;                    // 0 in a native method.
  Value local(FrameSlot slot) const;  // Not in optimized code.
  bool is_compiled() const;
  const OptimizedSite* optimized_site() const { return site_; }  // Null in other code.
  // The monitors that it holds, oldest first.
  std::span<const LockEntry> locks(const Thread& thread) const;
  // As LockEntry::frame has it.
  uint32_t id() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(base_)) + LockEntry::kFrameTag; }

  uint8_t* base() const { return base_; }
  const uint8_t* pc() const { return *return_address_; }
  const Code& code() const { return *code_; }
  Anchor anchor() const { return {base_, return_address_}; }
  // Where the thread will be once this frame is gone, which may be in the stub through which C++ called it.
  Anchor caller_anchor() const;
  // The next older Java frame, past any C++ frames.
  JavaFrame caller() const;

  // Those of all the methods that share its base.
  void visit_references(RefVisitor visit) const;

 private:
  uint8_t* base_ = nullptr;
  const uint8_t** return_address_ = nullptr;
  const Code* code_ = nullptr;
  const OptimizedSite* site_ = nullptr;
  const InlineScope* scope_ = nullptr;
};

class JavaStack {
 public:
  explicit JavaStack(const Thread& thread) : frame_(thread.anchor) {}

  struct End {};
  JavaStack begin() const { return *this; }
  static End end() { return {}; }
  bool operator!=(End /*end*/) const { return static_cast<bool>(frame_); }
  const JavaFrame& operator*() const { return frame_; }
  void operator++() { frame_ = frame_.caller(); }

 private:
  JavaFrame frame_;
};

// The analysis of a method with bytecode, made on first use.
const FrameMap& frame_map_of(Method& method);

}  // namespace ijen
