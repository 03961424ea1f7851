// The limits that flags give, and how the sizes follow the program.
#include "heap/policy/sizing.h"

#include <gtest/gtest.h>

#include <functional>

#include "base/flags.h"
#include "base/os.h"

namespace ijen::heap {
namespace {

class SizingTest : public testing::Test {
 protected:
  static constexpr int64_t kMillisecond = 1'000'000;

  void SetUp() override {
    flags.MaxRAM = 24 * GiB;
    flags.UseSerialGC = true;
  }
  void TearDown() override { flags = {}; }
  static HeapLimits limits() { return HeapLimits::from_flags(HeapLimits::default_max_heap()); }

  // Forty young collections, a second apart.
  void run_young(SizePolicy& policy, int64_t pause) {
    for (int i = 0; i < 40; ++i) {
      now_ += 1000 * kMillisecond;
      policy.after_young_collection(now_ - pause, now_, 0);
    }
  }

  int64_t now_ = uptime_nanos();
};

TEST_F(SizingTest, DefaultsFollowMemory) {
  EXPECT_EQ(limits().max, 6 * GiB);
  EXPECT_EQ(limits().young_max, 2 * GiB);
  EXPECT_EQ(divide_young(limits().young_least).eden, 4 * MiB);
  flags.MaxRAMPercentage = 50;
  EXPECT_EQ(limits().max, 12 * GiB);
  flags.MaxRAM = 100 * MiB;
  EXPECT_EQ(limits().max, 50 * MiB);
}

TEST_F(SizingTest, AGivenFirstSizeIsDividedByTheRatios) {
  flags.InitialHeapSize = flags.MaxHeapSize = 120 * MiB;
  flags.NewRatio = 3;
  flags.SurvivorRatio = 4;
  const SizePolicy policy(limits());
  EXPECT_EQ(policy.old_capacity(), 90 * MiB);
  EXPECT_EQ(divide_young(policy.young_size()).eden, 20 * MiB);
  EXPECT_EQ(divide_young(policy.young_size()).survivor, 5 * MiB);
  flags.NewSize = flags.MaxNewSize = 100 * MiB;
  EXPECT_EQ(SizePolicy(limits()).old_capacity(), 20 * MiB);
}

TEST_F(SizingTest, ExtremeFlagsLeaveRoomForBothGenerations) {
  for (const size_t max : {2 * MiB, 31 * GiB}) {
    for (const uint64_t ratio : {uint64_t{0}, UINT64_MAX - 1}) {
      flags.MaxHeapSize = max;
      flags.NewRatio = ratio;
      const SizePolicy policy(limits());
      EXPECT_GT(divide_young(policy.young_size()).eden, 0U);
      EXPECT_GT(policy.old_capacity(), 0U);
      EXPECT_LT(limits().max + limits().young_max, 31 * GiB);
    }
  }
}

TEST_F(SizingTest, TheYoungGenerationFollowsTheCostOfCollecting) {
  SizePolicy policy(limits());
  run_young(policy, 30 * kMillisecond);
  EXPECT_EQ(policy.young_size(), 5 * MiB);
  run_young(policy, 200 * kMillisecond);
  EXPECT_EQ(policy.young_size(), 128 * MiB);
  run_young(policy, kMillisecond);
  EXPECT_EQ(policy.young_size(), 5 * MiB);
}

TEST_F(SizingTest, ParallelFollowsItsGoals) {
  flags.UseSerialGC = false;
  flags.UseParallelGC = true;
  auto young_after = [&](int64_t pause) {
    SizePolicy policy(limits());
    run_young(policy, pause * kMillisecond);
    return policy.young_size();
  };
  EXPECT_EQ(young_after(30), 5 * MiB);
  flags.GCTimeRatio = 99;
  EXPECT_EQ(young_after(30), 384 * MiB);
  flags.MaxGCPauseMillis = 20;
  flags.mark_set(Flag::MaxGCPauseMillis);
  EXPECT_EQ(young_after(30), 5 * MiB);
  flags.UseAdaptiveSizePolicy = false;
  EXPECT_EQ(young_after(1), 128 * MiB);
  EXPECT_EQ(young_after(300), 128 * MiB);
}

TEST_F(SizingTest, TheGoalForPausesComesBeforeAGivenFirstSizeButNotAGivenYoungSize) {
  flags.UseSerialGC = false;
  flags.InitialHeapSize = flags.MaxHeapSize = 3 * GiB;
  SizePolicy policy(limits());
  EXPECT_EQ(policy.young_size(), 16 * MiB);
  // Even if all of it survived, it could be copied within the goal.
  run_young(policy, kMillisecond);
  EXPECT_EQ(policy.young_size(), 200'000'000U);
  run_young(policy, 300 * kMillisecond);
  EXPECT_EQ(policy.young_size(), 5 * MiB);

  flags.NewSize = flags.MaxNewSize = 500 * MiB;
  SizePolicy fixed(limits());
  run_young(fixed, 300 * kMillisecond);
  EXPECT_EQ(fixed.young_size(), 500 * MiB);
}

class CalmTest : public SizingTest {
 protected:
  // G1's young size for a program that allocates a gigabyte a second, and whose pauses are what `work_for` says: a
  // nanosecond for each byte that survives, and the fixed part.
  size_t settled_young(const std::function<YoungWork(size_t young)>& work_for) {
    flags.UseSerialGC = false;
    flags.InitialHeapSize = flags.MaxHeapSize = 6 * GiB;
    SizePolicy policy(limits());
    for (int i = 0; i < 60; ++i) {
      const YoungWork work = work_for(policy.young_size());
      const int64_t pause = static_cast<int64_t>(work.survived) + work.fixed_nanos;
      now_ += static_cast<int64_t>(policy.young_size()) + pause;
      policy.after_young_collection(now_ - pause, now_, 0, work);
    }
    return policy.young_size();
  }
};

TEST_F(CalmTest, PausesStayShortWhereTheSameObjectsWouldSurviveLongOnes) {
  EXPECT_NEAR(settled_young([](size_t young) { return YoungWork{MiB, MiB, young / 4}; }), 48e6, 1e6);
}

TEST_F(CalmTest, PausesGrowWhereALargerEdenLetsObjectsDie) {
  auto work_for = [](size_t young) { return YoungWork{MiB, 0, std::min(young / 2, 40 * MiB)}; };
  EXPECT_GT(settled_young(work_for), 80 * MiB);
}

TEST_F(CalmTest, AFixedCostDoesNotShrinkEden) {
  auto work_for = [](size_t young) { return YoungWork{MiB, MiB, young / 4, 0, 0, 300 * kMillisecond}; };
  EXPECT_GE(settled_young(work_for), 48'000'000U);
}

TEST_F(SizingTest, SurvivorsGetMoreRoomWhileTheyDieThere) {
  flags.UseSerialGC = false;
  flags.NewSize = flags.MaxNewSize = 100 * MiB;
  SizePolicy policy(limits());
  policy.after_young_collection(now_, now_, 0, {10 * MiB, 1 * MiB, 15 * MiB});
  EXPECT_EQ(policy.young_sizes().survivor, 20 * MiB);
  policy.after_young_collection(now_, now_, 0, {15 * MiB, 12 * MiB, 30 * MiB});
  EXPECT_EQ(policy.young_sizes().survivor, 10 * MiB);
  policy.after_young_collection(now_, now_, 0, {10 * MiB, 10 * MiB, 30 * MiB});
  EXPECT_EQ(policy.young_sizes().survivor, 100 * MiB / 32);
}

TEST_F(SizingTest, ACycleStartsEarlierWhenMorePromotionsComeDuringIt) {
  flags.UseSerialGC = false;
  SizePolicy policy(limits());
  policy.after_concurrent_cycle(now_, now_, 600 * MiB, 700 * MiB, 700 * MiB);
  EXPECT_EQ(policy.marking_threshold(), 1000 * MiB);
  policy.after_concurrent_cycle(now_, now_, 600 * MiB, 700 * MiB, 800 * MiB);
  EXPECT_EQ(policy.marking_threshold(), 900 * MiB);
  policy.set_ceiling(900 * MiB);
  EXPECT_LT(policy.marking_threshold(), 700 * MiB);
}

TEST_F(SizingTest, TheOldGenerationFollowsTheLiveSet) {
  SizePolicy policy(limits());
  policy.after_full_collection(0, 0, 600 * MiB, false);
  EXPECT_EQ(policy.old_capacity(), 1000 * MiB);
  policy.after_full_collection(0, 0, 90 * MiB, false);
  EXPECT_EQ(policy.old_capacity(), 300 * MiB);
  policy.after_full_collection(0, 0, MiB, false);
  EXPECT_EQ(policy.old_capacity(), 48 * MiB);
}

TEST_F(SizingTest, TheHeapDoesNotShrinkBelowAGivenFirstSize) {
  flags.InitialHeapSize = 600 * MiB;
  SizePolicy policy(limits());
  policy.after_full_collection(0, 0, MiB, false);
  run_young(policy, kMillisecond);
  EXPECT_EQ(policy.old_capacity() + policy.young_size(), 600 * MiB);
}

}  // namespace
}  // namespace ijen::heap
