#include "baseline/reports.h"

#include <algorithm>
#include <bit>

#include "base/flags.h"

namespace ijen {
namespace {

constexpr uint32_t kReportsToThreshold = 7, kIterationsPerCall = 4;

}  // namespace

bool optimizer_is_on() { return flags.TieredStopAtLevel == 4; }
uint32_t call_report_period() {
  return std::bit_floor<uint32_t>(std::max<uint32_t>(flags.OptimizeThreshold / kReportsToThreshold, 1));
}
uint32_t loop_report_period() { return kIterationsPerCall * call_report_period(); }

}  // namespace ijen
