// Initialization (JVMS 5.5).
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

bool is_initialized_with_implementers(const Class& interface);

Throws<> initialize_class_slow(Thread& thread, Class& klass);

// Links it if need be. On success the class is initialized, or this very thread is initializing it.
inline Throws<> initialize_class(Thread& thread, Class& klass) {
  checks::may_reach_safepoint();
  if (klass.is_initialized() || klass.initializer.load(std::memory_order_relaxed) == &thread) return {};
  return initialize_class_slow(thread, klass);
}

// Tells agents that the class is linked. The thread is its `initializer` meanwhile, so that no other runs its code
// before a debugger has set its breakpoints.
void announce_linking(Thread& thread, Class& klass);

}  // namespace ijen
