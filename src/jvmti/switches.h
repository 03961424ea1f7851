// How agents follow virtual threads from carrier to carrier.
//
// An agent sees an OS thread as whichever thread is current on it. While one becomes the other, it gets no events.
#pragma once

#include "jvmti/call.h"
#include "object/observer.h"

namespace ijen::jvmti {

// From now on each step of a virtual thread is reported. `thread` is running, or there is none yet.
void observe_switches(Thread* thread);

void follow_switch(Thread& thread, SwitchStep step);

// HotSpot's extensions: which carrier has which virtual thread, and the events of mounting.
void bind_extensions(Table& table);

}  // namespace ijen::jvmti
