#include "base/os.h"

#include <gtest/gtest.h>

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/memory_budget.h"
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

Cgroup group_under(const TempFolder& usual_mount, std::string_view membership, const std::string& mounts = "") {
  return {membership, usual_mount.path(), [&] { return mounts; }};
}

TEST(Cgroup, Version2TakesTheTightestOfTheEnclosingGroups) {
  const TempFolder mount;
  mount.write("a/memory.max", "1000\n");
  mount.write("a/b/memory.max", "max\n");
  mount.write("a/cpu.max", "max 100000\n");
  mount.write("a/b/cpu.max", "250000 100000\n");
  const Cgroup group = group_under(mount, "0::/a/b\n");
  EXPECT_EQ(group.memory_limit(), 1000U);
  EXPECT_EQ(group.processor_limit(), 3U);
}

TEST(Cgroup, Version1InAContainerHasItsGroupAtTheRoot) {
  const TempFolder mount;
  mount.write("memory/memory.limit_in_bytes", "4096\n");
  mount.write("cpu/cpu.cfs_quota_us", "50000\n");
  mount.write("cpu/cpu.cfs_period_us", "100000\n");
  const Cgroup group = group_under(mount, "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n0::/\n");
  EXPECT_EQ(group.memory_limit(), 4096U);
  EXPECT_EQ(group.processor_limit(), 1U);
}

TEST(Cgroup, Version1MayMountControllersTogether) {
  const TempFolder mount;
  mount.write("cpu,cpuacct/pod/cpu.cfs_quota_us", "200000\n");
  mount.write("cpu,cpuacct/pod/cpu.cfs_period_us", "100000\n");
  const std::string mounts = "33 32 0:30 / " + mount.path() + "/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n";
  EXPECT_EQ(group_under(mount, "4:cpu,cpuacct:/pod\n", mounts).processor_limit(), 2U);
}

TEST(Cgroup, Version2InAContainerHasItsGroupAtTheRoot) {
  const TempFolder mount;
  mount.write("memory.max", "8192\n");
  mount.write("memory.high", "4096\n");
  EXPECT_EQ(group_under(mount, "0::/\n").memory_limit(), 8192U);
}

TEST(Cgroup, MayBeMountedElsewhereAndFromBelowItsRoot) {
  const TempFolder mount;
  mount.write("my groups/job/memory.max", "4096\n");
  const std::string mounts = "30 1 0:9 /other " + mount.path() + "/wrong rw - cgroup2 cgroup2 rw\n" + "31 1 0:9 /pod " +
                             mount.path() + "/my\\040groups rw shared:4 - cgroup2 cgroup2 rw\n";
  const Cgroup group = group_under(mount, "0::/pod/job\n", mounts);
  EXPECT_EQ(group.memory_limit(), 4096U);
  mount.write("my groups/job/memory.max", "8192\n");
  EXPECT_EQ(group.memory_limit(), 8192U);
}

TEST(Cgroup, TellsOfSwapAndSharedMemory) {
  const TempFolder mount;
  mount.write("memory.swap.max", "100\n");
  mount.write("memory.stat", "anon 1\nshmem_thp 2\nshmem 300\n");
  EXPECT_EQ(group_under(mount, "0::/\n").swap_limit(), 100U);
  EXPECT_EQ(group_under(mount, "0::/\n").shared_memory(), 300U);

  mount.write("memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(group_under(mount, "1:memory:/\n").swap_limit(), std::nullopt);
  mount.write("memory/memory.memsw.limit_in_bytes", "5000\n");
  EXPECT_EQ(group_under(mount, "1:memory:/\n").swap_limit(), 904U);
  mount.write("memory/memory.swappiness", "0\n");
  EXPECT_EQ(group_under(mount, "1:memory:/\n").swap_limit(), 0U);
}

TEST(ProcessMemory, CountsWhatTheKernelCannotDrop) {
  const ProcessMemory memory = ProcessMemory::from_status(
      "VmRSS:\t 1051648 kB\nRssAnon:\t 2048 kB\nRssFile:\t 1048576 kB\nRssShmem:\t 1024 kB\nVmPTE:\t 960 kB\n"
      "Threads:\t4\n");
  EXPECT_EQ(memory.resident(), GiB + 3 * MiB);
  EXPECT_EQ(memory.counted(), (2 + 32 + 1 + 1) * MiB);
  EXPECT_EQ(ProcessMemory::from_status("VmRSS:\t2048 kB\n").counted(), 2 * MiB);
  EXPECT_EQ(ProcessMemory::from_status("VmRSS:\t2048 kB\nVmSwap:\t1024 kB\n").counted(), 3 * MiB);
}

TEST(Cgroup, MayHaveNoLimits) {
  const TempFolder mount;
  mount.write("memory/memory.limit_in_bytes", "9223372036854771712\n");
  mount.write("cpu/cpu.cfs_quota_us", "-1\n");
  const Cgroup group = group_under(mount, "2:memory:/\n1:cpu:/\n");
  EXPECT_EQ(group.memory_limit(), std::nullopt);
  EXPECT_EQ(group.processor_limit(), std::nullopt);
}

}  // namespace
}  // namespace ijen
