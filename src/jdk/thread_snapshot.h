// One thread's state, frames and monitors at one moment, for the thread dumps that JDK 25 writes itself.
#pragma once

#include "thread/handle.h"

namespace ijen {

// A ThreadSnapshot, or null if the thread is not alive.
Throws<Ref<>> snapshot_of_thread(Thread& thread, Handle<> thread_object);

}  // namespace ijen
