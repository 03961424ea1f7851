// JNI's local references: places on the thread's stack of handles, in frames, reused once they are deleted.
#pragma once

#include <vector>

#include "runtime/exceptions.h"
#include "thread/handle.h"

namespace ijen {

class LocalRefs {
 public:
  // Null, with an OutOfMemoryError, if the thread has too many.
  StoredRef* add(Thread& thread, Ref<> object) {
    if (holes_.size() == (frames_.empty() ? 0 : frames_.back().older_holes)) {
      if (!has_room(thread) && !thread.has_exception()) [[unlikely]] {
        static_cast<void>(raise_out_of_memory(thread, "too many JNI local references"));
        return nullptr;
      }
      return const_cast<StoredRef*>(make_handle(thread, object).place());
    }
    StoredRef* place = holes_.back();
    holes_.pop_back();
    *place = object;
    return place;
  }

  // The place may also be a native method's argument.
  void remove(Thread& thread, StoredRef* place) {
    const StoredRef* first = frames_.empty() ? thread.handles.base : frames_.back().first;
    if (place < first || place >= thread.handles.top || !*place) return;
    *place = nullptr;
    holes_.push_back(place);
  }

  size_t depth() const { return frames_.size(); }
  void push_frame(Thread& thread) { frames_.push_back({thread.handles.top, holes_.size()}); }
  void pop_frames(Thread& thread, size_t depth) {
    if (depth >= frames_.size()) return;
    thread.handles.top = frames_[depth].first;
    holes_.resize(frames_[depth].older_holes);
    frames_.resize(depth);
  }

 private:
  // For the VM's own handles, and for looking at the error.
  static constexpr ptrdiff_t kReserve = 1024;
  static constexpr ptrdiff_t kMost = 4'000'000;

  static bool has_room(Thread& thread) {
    return thread.handles.top - thread.handles.base < kMost &&
           (thread.handles.end - thread.handles.top >= kReserve || thread.handles.make_room(kReserve));
  }

  struct Frame {
    StoredRef* first;
    size_t older_holes;
  };

  std::vector<Frame> frames_;
  std::vector<StoredRef*> holes_;
};

// Around each call from the VM to C code that uses JNI. A HandleScope would not do: it leaves the deleted places
// listed.
class [[nodiscard]] LocalFrame {
 public:
  explicit LocalFrame(Thread& thread) : thread_(thread), depth_(thread.jni->depth()) { thread.jni->push_frame(thread); }
  ~LocalFrame() { thread_.jni->pop_frames(thread_, depth_); }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;

 private:
  Thread& thread_;
  size_t depth_;
};

}  // namespace ijen
