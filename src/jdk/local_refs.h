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
    if (holes_.size() == frame_.older_holes) {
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
    const StoredRef* first = frame_.first != nullptr ? frame_.first : thread.handles.base;
    if (place < first || place >= thread.handles.top || !*place) return;
    *place = nullptr;
    // C code that the foreign linker has called has no frame of its own, so nothing would take the place off the list.
    if (thread.anchor.frame == frame_.java_frame) {
      holes_.push_back(place);
    } else if (place + 1 == thread.handles.top) {
      thread.handles.top = place;
    }
  }

  // PushLocalFrame and PopLocalFrame. The second does nothing unless this call of C has pushed one.
  void push_frame(Thread& thread) {
    pushed_.push_back(frame_);
    open_frame(thread, frame_.push_count + 1);
  }
  void pop_frame(Thread& thread) {
    if (frame_.push_count == 0) return;
    close_frame(thread, pushed_.back());
    pushed_.pop_back();
  }

 private:
  friend class LocalFrame;

  // For the VM's own handles, and for looking at the error.
  static constexpr ptrdiff_t kReserve = 1024;
  static constexpr ptrdiff_t kMost = 4'000'000;

  static bool has_room(Thread& thread) {
    return thread.handles.top - thread.handles.base < kMost &&
           (thread.handles.end - thread.handles.top >= kReserve || thread.handles.make_room(kReserve));
  }

  struct Frame {
    StoredRef* first = nullptr;     // Null outside all frames.
    uint8_t* java_frame = nullptr;  // The newest one below it.
    uint32_t older_holes = 0;
    uint32_t push_count = 0;  // How many frames the current call of C has pushed.
  };

  void open_frame(Thread& thread, uint32_t push_count) {
    frame_ = {thread.handles.top, thread.anchor.frame, static_cast<uint32_t>(holes_.size()), push_count};
  }
  void close_frame(Thread& thread, Frame outer) {
    thread.handles.top = frame_.first;
    holes_.erase(holes_.begin() + frame_.older_holes, holes_.end());
    frame_ = outer;
  }
  [[gnu::cold, gnu::noinline]] void pop_forgotten_frames(Thread& thread) {
    while (frame_.push_count != 0) pop_frame(thread);
  }

  Frame frame_;
  std::vector<Frame> pushed_;  // The frames below those that C has pushed.
  std::vector<StoredRef*> holes_;
};

// Around each call from the VM to C code that uses JNI. A HandleScope would not do: it leaves the deleted places
// listed.
class [[nodiscard]] LocalFrame {
 public:
  explicit LocalFrame(Thread& thread) : thread_(thread), outer_(thread.jni->frame_) {
    thread.jni->open_frame(thread, 0);
  }
  ~LocalFrame() {
    LocalRefs& refs = *thread_.jni;
    if (refs.frame_.push_count != 0) refs.pop_forgotten_frames(thread_);
    refs.close_frame(thread_, outer_);
  }
  LocalFrame(const LocalFrame&) = delete;
  LocalFrame& operator=(const LocalFrame&) = delete;

 private:
  Thread& thread_;
  const LocalRefs::Frame outer_;
};

}  // namespace ijen
