// Suspending threads.
//
// An OS thread stops while the thread that is on top of it is suspended. So a carrier stops once its virtual thread has
// left. It also stops before it mounts one that is suspended. None stops in the middle of a switch.
#pragma once

#include "jvmti/call.h"

namespace ijen::jvmti {

// At a safepoint or with a ThreadList, unless it is the current thread.
bool is_suspended(Ref<> thread_object);

// Makes the OS thread stop at its next poll, or lets it go on, as the above says. At a safepoint, or for the current
// one.
void review_suspension(Thread& thread);

void bind_suspension(Table& table);

}  // namespace ijen::jvmti
