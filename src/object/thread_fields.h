// The fields that only a platform thread has. JDK 17 keeps them in the Thread, and later ones in an object of their
// own, so that a virtual thread need not carry them:
//
//   known::thread_priority.get(thread_object)
#pragma once

#include "object/known.h"

namespace ijen::known {

template <class T>
struct PlatformThreadField {
  KnownField<T> in_thread;
  KnownField<T> in_holder;

  // Zero or null for a virtual thread, and until the thread's constructor has run.
  T get(Ref<> thread) const {
    if (Thread_holder.offset == 0) return in_thread.get(thread);
    const Ref<> holder = Thread_holder.get(thread);
    return holder ? in_holder.get(holder) : T();
  }

  // It does nothing in the same cases.
  void set(Ref<> thread, T value) const {
    if (Thread_holder.offset == 0) return in_thread.set(thread, value);
    if (const Ref<> holder = Thread_holder.get(thread)) in_holder.set(holder, value);
  }
};

inline constexpr PlatformThreadField<int32_t> thread_status{Thread_threadStatus, ThreadFieldHolder_threadStatus};
inline constexpr PlatformThreadField<int32_t> thread_priority{Thread_priority, ThreadFieldHolder_priority};
inline constexpr PlatformThreadField<bool> thread_daemon{Thread_daemon, ThreadFieldHolder_daemon};
inline constexpr PlatformThreadField<Ref<>> thread_group{Thread_group, ThreadFieldHolder_group};
inline constexpr PlatformThreadField<int64_t> thread_stack_size{Thread_stackSize, ThreadFieldHolder_stackSize};

}  // namespace ijen::known
