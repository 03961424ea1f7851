// What a debugger has done to a thread's frames, and the thread has yet to carry out. Others touch it at a safepoint.
#pragma once

#include <optional>
#include <vector>

#include "deoptimization/site_contents.h"
#include "thread/root_table.h"
#include "thread/thread.h"

namespace ijen {

// A value that lasts over collections.
class KeptValue {
 public:
  KeptValue(Value value, bool is_reference)
      : number_(value), root_(is_reference ? strong_roots().add(value.ref()) : nullptr) {}
  KeptValue(KeptValue&& other) noexcept : number_(other.number_), root_(std::exchange(other.root_, nullptr)) {}
  KeptValue& operator=(KeptValue&& other) noexcept {
    number_ = other.number_;
    std::swap(root_, other.root_);
    return *this;
  }
  ~KeptValue() {
    if (root_ != nullptr) strong_roots().remove(root_);
  }

  bool is_reference() const { return root_ != nullptr; }
  Value get() const { return root_ != nullptr ? Value(barrier::load(root_)) : number_; }

 private:
  Value number_;
  StoredRef* root_;
};

struct DebuggerEdits {
  // The debugger has asked for a frame to end.
  struct Diversion {
    int height;                       // The frame's place, from the oldest.
    std::optional<KeptValue> result;  // Without one, the call is made again.
  };
  // Of a frame of optimized code, for when it is deoptimized.
  struct Frame {
    struct Write {
      size_t scope;
      FrameSlot local;
      KeptValue value;
    };
    const uint8_t* base;
    const uint8_t* pc;
    std::vector<KeptValue> objects = {};  // Those that were eliminated, once the debugger has asked for one.
    std::vector<Write> writes = {};
  };

  static DebuggerEdits& of(Thread& thread) {
    if (thread.java.debug.edits == nullptr) thread.java.debug.edits = new DebuggerEdits;
    return *thread.java.debug.edits;
  }

  std::optional<Diversion> diversion;
  std::vector<Frame> frames;
};

// Null if the frame has none.
DebuggerEdits::Frame* find_edits(Thread& owner, const JavaFrame& frame);
// Puts the values that the debugger has written in place of those that the frame holds.
void show_edits(const DebuggerEdits::Frame& edits, SiteContents& contents);

// Shows the edits and then drops them. Deoptimization calls it once it has made its objects.
void apply_edits(Thread& thread, const JavaFrame& frame, SiteContents& contents);
// For a frame that ends instead.
void drop_edits(Thread& thread, const JavaFrame& frame);

}  // namespace ijen
