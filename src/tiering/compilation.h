// One compilation by the optimizer, from a method's bytecode and profile to code that is in use and in the run cache.
#pragma once

#include <string>

#include "code/optimized_info.h"
#include "machine/code_buffer.h"
#include "optimizer/builder/request.h"

namespace ijen {

// For a thread that optimizes.
inline constexpr size_t kOptimizerStackSize = 8 * MiB;

enum class OptimizeOutcome : uint8_t {
  Installed,
  Refused,   // The method stays in baseline code for good.
  Outdated,  // The program changed meanwhile.
  NoRoom,
};

// The buffer is the thread's own. The caller keeps the method's class alive.
OptimizeOutcome optimize_method(Thread& thread, const OptimizeRequest& request, CodeBuffer& buffer);

// For a request of a later stage, whose plan is made from this; see build_trial(). Raises the frequency if the graph
// would be too large. False if no graph can be built.
bool run_inlining_trial(Thread& thread, const OptimizeRequest& request, double& least_frequency);

}  // namespace ijen
