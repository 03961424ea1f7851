// What generated code calls the VM for. Each may reach a safepoint, and leaves a failure pending on the thread.
#pragma once

#include "base/arena.h"
#include "thread/thread.h"

namespace ijen {

// Takes the scratch registers A and B, and gives A.
using SlowPath = Value (*)(Thread& thread, Value first, Value second);

namespace slow_path {
#define SLOW_PATH(id, function) Value function(Thread& thread, Value first, Value second);
#define STUB(id, generator)
#include "machine/stubs.def"
#undef SLOW_PATH
#undef STUB

template <class T>
T* meta(Value value) {
  return Meta<T>::from_bits(value.as<uint32_t>());
}
}  // namespace slow_path

}  // namespace ijen
