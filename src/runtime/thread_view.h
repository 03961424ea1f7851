// A java.lang.Thread as tools see it, wherever it is: a platform thread, perhaps below a virtual thread that it
// carries, or a virtual thread, mounted or not.
//
// It is made at a safepoint, or by the OS thread that has those frames. Its references are good until the next
// safepoint.
#pragma once

#include <optional>
#include <vector>

#include "thread/stack_walk.h"

namespace ijen {

class ThreadView {
 public:
  // Nothing unless the thread has been started and has not ended.
  static std::optional<ThreadView> of(Ref<> thread_object);
  static ThreadView of_platform_thread(Thread& thread);

  Ref<> object() const { return object_; }
  bool is_virtual() const { return is_virtual_; }
  // The one whose stack has its frames. Null if it is not mounted.
  Thread* os_thread() const { return os_thread_; }
  // Whether its frames are that stack's newest.
  bool is_on_top() const { return os_thread_ != nullptr && !carried_; }
  // The virtual thread that is mounted on it, or null.
  Ref<> carried() const { return carried_; }

  JavaStatus status() const { return status_; }
  // The object whose monitor it is trying to enter, or is waiting on.
  Ref<> awaited() const { return awaited_; }

  const JavaFrame& newest() const { return newest_; }
  JavaStack frames() const { return JavaStack(newest_); }
  // Oldest first. They include those that Object.wait has given up.
  std::span<const LockEntry> locks() const { return os_thread_ != nullptr ? mounted_locks_ : frozen_locks_; }

 private:
  static ThreadView of_mounted(Ref<> virtual_thread, Thread& carrier);
  static ThreadView of_unmounted(Ref<> virtual_thread);
  void show_top_of(Thread& thread);

  StoredRef object_;
  StoredRef carried_;
  StoredRef awaited_;
  bool is_virtual_ = false;
  JavaStatus status_ = JavaStatus::New;
  Thread* os_thread_ = nullptr;
  JavaFrame newest_;
  std::span<const LockEntry> mounted_locks_;
  std::vector<LockEntry> frozen_locks_;
};

}  // namespace ijen
