// Sparing a large array its zeroing, where the code that allocates it is sure to fill it.
//
// Only the slow path of an allocation looks into this, so it costs small arrays nothing, and serves every tier.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// As new_array(), for the instruction at which the thread has left Java code.
Throws<Ref<Array>> new_array_for_caller(Thread& thread, Class& array_class, int32_t length);

}  // namespace ijen
