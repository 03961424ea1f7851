#include "base/os.h"

#include <gtest/gtest.h>

#include "base/cgroup.h"
#include "base/flags.h"
#include "support/temp_folder.h"

namespace ijen {
namespace {

TEST(Os, FlagsOverrideTheMachine) {
  EXPECT_GE(processor_count(), 1);
  EXPECT_GE(physical_memory(), 16 * MiB);
  flags.ActiveProcessorCount = 77;
  flags.MaxRAM = 3 * GiB;
  EXPECT_EQ(processor_count(), 77);
  EXPECT_EQ(physical_memory(), 3 * GiB);
  flags = Flags();
}

TEST(Cgroup, Version2TakesTheTightestOfTheEnclosingGroups) {
  const TempFolder mount;
  mount.write("a/memory.max", "1000\n");
  mount.write("a/b/memory.max", "max\n");
  mount.write("a/cpu.max", "max 100000\n");
  mount.write("a/b/cpu.max", "250000 100000\n");
  const Cgroup group("0::/a/b\n", mount.path());
  EXPECT_EQ(group.memory_limit(), 1000U);
  EXPECT_EQ(group.processor_limit(), 3U);
}

TEST(Cgroup, Version1InAContainerHasItsGroupAtTheRoot) {
  const TempFolder mount;
  mount.write("memory/memory.limit_in_bytes", "4096\n");
  mount.write("cpu/cpu.cfs_quota_us", "50000\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  const Cgroup group("5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n0::/\n", mount.path());
  EXPECT_EQ(group.memory_limit(), 4096U);
  EXPECT_EQ(group.processor_limit(), 1U);
}

TEST(Cgroup, MayHaveNoLimits) {
  const TempFolder mount;
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  const Cgroup group("1:cpu:/\n", mount.path());
  EXPECT_EQ(group.memory_limit(), std::nullopt);
  EXPECT_EQ(group.processor_limit(), std::nullopt);
}

}  // namespace
}  // namespace ijen
