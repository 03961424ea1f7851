// The events of allocation. Generated code is not changed for them: the thread's TLAB is cut short where the next
// sample is due, so that allocation comes to the VM.
#pragma once

#include "thread/thread.h"

namespace ijen::jvmti {

Ref<> report_new_object(Thread& thread, Ref<> object);

}  // namespace ijen::jvmti
