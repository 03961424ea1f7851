#include "vm/flag_history.h"

#include "base/hotspot_flags.h"
#include "library/version.h"

namespace ijen {
namespace {

struct ObsoleteFlag {
  char name[38];
  uint8_t dropped_in;
  uint8_t warns_until;  // Later JDKs refuse it.
};

// clang-format off
constexpr ObsoleteFlag kObsoleteFlags[] = {
    {"AssertOnSuspendWaitFailure", 17, 17},
    {"SuspendRetryCount", 17, 17},
    {"SuspendRetryDelay", 17, 17},
    {"TraceSuspendWaitFailures", 17, 17},
    {"DumpSharedSpaces", 19, 25},
    {"DynamicDumpSharedSpaces", 19, 25},
    {"RequireSharedSpaces", 19, 25},
    {"UseSharedSpaces", 19, 25},
    {"G1ConcRefinementGreenZone", 20, 21},
    {"G1ConcRefinementRedZone", 20, 21},
    {"G1ConcRefinementServiceIntervalMillis", 20, 21},
    {"G1ConcRefinementThresholdStep", 20, 21},
    {"G1ConcRefinementYellowZone", 20, 21},
    {"G1UseAdaptiveConcRefinement", 20, 21},
    {"EnableWaitForParallelLoad", 21, 21},
    {"G1ConcRSHotCardLimit", 21, 21},
    {"G1ConcRSLogCacheSize", 21, 21},
    {"G1UsePreventiveGC", 21, 21},
    {"RefDiscoveryPolicy", 21, 21},
    {"MetaspaceReclaimPolicy", 21, 25},
    {"ZGenerational", 24, 25},
    {"PerfDataSamplingInterval", 25, 25},
    {"UseLinuxPosixThreadCPUClocks", 25, 25},
    {"ZMarkStackSpaceLimit", 25, 25},
};
// clang-format on

}  // namespace

int release_that_dropped(std::string_view flag) {
  for (const ObsoleteFlag& row : kObsoleteFlags) {
    if (row.dropped_in <= known::jdk_version && known::jdk_version <= row.warns_until && row.name == flag)
      return row.dropped_in;
  }
  return 0;
}

bool is_flag_of_another_jdk(std::string_view flag) {
  if (flag.ends_with("RAMFraction")) return known::jdk_version >= 25;
  const HotSpotFlag* row = find_hotspot_flag(flag);
  return row != nullptr && !row->is_in_jdk(known::jdk_version);
}

}  // namespace ijen
