// A thread's frames as agents count them, from the newest.
#pragma once

#include "jvmti/call.h"
#include "thread/stack_walk.h"

namespace ijen::jvmti {

inline jlocation location_of(const JavaFrame& frame) { return frame.method().is(acc::kNative) ? -1 : frame.bci(); }
// HotSpot's events put a native method at 0.
inline jlocation event_location_of(const JavaFrame& frame) { return std::max<jlocation>(location_of(frame), 0); }

// The thread's frames hold still.
Error find_frame(const Thread& thread, jint depth, JavaFrame& frame);
bool is_suspended(const Thread& thread);
jint state_of_thread(Ref<> thread_object);  // A ThreadList is held.

}  // namespace ijen::jvmti
