#include "heap/policy/thrashing.h"

#include <gtest/gtest.h>

namespace ijen::heap {
namespace {

constexpr int64_t kMillisecond = 1'000'000;

// The number of the collection after which it first gives up, or 0 if it has not after a thousand.
int collections_until_giving_up(int64_t pause, int64_t between, int roomy_every = 0) {
  ThrashWatch watch;
  int64_t now = 1;
  for (int count = 1; count <= 1000; ++count, now += pause + between) {
    watch.note_collection(now, now + pause, roomy_every == 0 || count % roomy_every != 0);
    if (watch.should_give_up()) return count;
  }
  return 0;
}

TEST(ThrashWatch, GivesUpAfterTwoSecondsAndFiveCollections) {
  EXPECT_EQ(collections_until_giving_up(20 * kMillisecond, kMillisecond), 100);
  EXPECT_EQ(collections_until_giving_up(3000 * kMillisecond, kMillisecond), 5);
}

TEST(ThrashWatch, BearsWithAProgramThatGetsWorkDoneOrFindsRoom) {
  EXPECT_EQ(collections_until_giving_up(100 * kMillisecond, 20 * kMillisecond), 0);
  EXPECT_EQ(collections_until_giving_up(100 * kMillisecond, kMillisecond, 10), 0);
}

}  // namespace
}  // namespace ijen::heap
