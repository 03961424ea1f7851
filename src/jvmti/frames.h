// A thread's frames as agents count them, from the newest.
#pragma once

#include "jvmti/call.h"
#include "thread/stack_walk.h"

namespace ijen::jvmti {

inline jlocation location_of(const JavaFrame& frame) { return frame.method().is(acc::kNative) ? -1 : frame.bci(); }
// HotSpot's events put a native method at 0.
inline jlocation event_location_of(const JavaFrame& frame) { return std::max<jlocation>(location_of(frame), 0); }

// The JDK marks the methods that switch from one thread to another.
inline bool is_hidden_from_agents(const Method& method) {
  return method.has_hint(hint::kHiddenFromAgents) || is_method(method, KnownMethod::Continuation_doYield);
}

// The newest one that agents see.
JavaFrame top_frame_of(const ThreadView& view);
Error find_frame(const ThreadView& view, jint depth, JavaFrame& frame);
// Whether an OS thread stands in that frame. None does for a carrier, or for a thread that is unmounted or switching.
bool can_change_top_frame(const ThreadView& view);
// Whether the caller may change the thread's frames: they are on its own stack, or that thread is suspended.
bool is_held_still(const Call& call, const ThreadView& view);
jint state_of_thread(Ref<> thread_object);  // At a safepoint.

}  // namespace ijen::jvmti
