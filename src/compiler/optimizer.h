// The optimizing compiler, from a method's bytecode and profile to code that is in use.
#pragma once

#include <string>

#include "code/optimized_info.h"

namespace ijen {

struct OptimizeRequest {
  Method* method;
  Bci osr_bci;    // OptimizedInfo::kWholeMethod, or the loop at which baseline code hands over.
  int osr_locks;  // How many monitors the frame holds there.
};

enum class OptimizeOutcome : uint8_t {
  Installed,
  Refused,   // For good.
  Outdated,  // The program changed meanwhile.
  NoRoom,
};

// Empty unless a profiler wants it.
std::string profiler_name_of(const OptimizeRequest& request);

// For one thread only. The caller keeps the method's class alive.
OptimizeOutcome optimize_method(Thread& thread, const OptimizeRequest& request);

}  // namespace ijen
