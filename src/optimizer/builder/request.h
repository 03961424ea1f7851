// What the optimizer is asked to compile.
#pragma once

#include <string>

#include "code/optimized_info.h"
#include "object/class.h"

namespace ijen {

struct OptimizeRequest {
  Method* method;
  Bci osr_bci;    // OptimizedInfo::kWholeMethod, or the loop at which baseline code hands over.
  int osr_locks;  // How many monitors the frame holds there.

  bool is_osr() const { return osr_bci != OptimizedInfo::kWholeMethod; }
};

// Empty unless a profiler wants it.
std::string profiler_name_of(const OptimizeRequest& request);

}  // namespace ijen
