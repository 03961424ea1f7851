// Starting the VM and the class library, and ending them.
#pragma once

#include <jni.h>

#include "thread/thread.h"

namespace ijen {

// The options have been parsed. Gives the main thread, running. If the VM cannot start, says why and exits.
Thread& boot(JavaVM* vm);

}  // namespace ijen
