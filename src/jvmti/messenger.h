// Events that arise where no agent may be called: code that comes or goes, and tagged objects that die. A thread of
// the VM's own, which the program does not see, delivers them soon after.
#pragma once

#include <string_view>

#include "code/code.h"
#include "jvmti/env.h"

namespace ijen::jvmti {

// These reach no safepoint.
void note_code(const Code& code, bool is_new);
void note_end_of_pause();
void wake_messenger();

// What is waiting, on the calling thread. It returns once every death so far has been reported, by whichever thread.
void deliver_messages(Thread& thread);
void collect_and_deliver(Thread& thread);
void report_existing_code(Thread& thread, Env& env, bool of_methods);

}  // namespace ijen::jvmti
