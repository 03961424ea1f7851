// How often baseline code reports to tiering/ that its method is being run.
#pragma once

#include <cstdint>

namespace ijen {

// If it is not, baseline code keeps no profile and makes no reports.
bool optimizer_is_on();

// Baseline code reports once in so many calls, or iterations of a loop. Both are powers of two.
uint32_t call_report_period();
uint32_t loop_report_period();

}  // namespace ijen
