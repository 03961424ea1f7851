// The free lists against a plain model of which bytes are free.
#include "heap/space/free_lists.h"

#include <map>

#include "base/bits.h"
#include "support/properties.h"

namespace ijen::heap {
namespace {

// The lists never touch what they hold, so these addresses need no memory.
uint8_t* const kFirstGap = reinterpret_cast<uint8_t*>(2 * GiB);

using Gaps = std::map<uint8_t*, size_t>;

Gaps gaps_in(const FreeLists& lists) {
  Gaps gaps;
  lists.for_each([&](Extent gap) { gaps.emplace(gap.begin, gap.size()); });
  return gaps;
}

size_t any_size() { return size_t{8} * any_between(1, any_of({32, 512, 100'000})); }

TEST(FreeListsTest, PrefersSmallGapsAndRefusesTinyOnes) {
  FreeLists lists;
  EXPECT_FALSE(lists.add({kFirstGap, kFirstGap + 64}));
  lists.add({kFirstGap + MiB, kFirstGap + 2 * MiB});
  lists.add({kFirstGap, kFirstGap + 1000});
  EXPECT_EQ(lists.take(900, 4096).size(), 1000U);
  EXPECT_TRUE(lists.take(MiB + 8, MiB + 8).is_empty());
  EXPECT_EQ(lists.take(64, 64).begin, kFirstGap + MiB);
  EXPECT_EQ(lists.take(64, 64).begin, kFirstGap + MiB + 64);
}

void take_and_check(FreeLists& lists, Gaps& model) {
  const size_t least = any_size();
  const size_t wanted = any_bool() ? least : least + any_size();
  const Extent taken = lists.take(least, wanted);
  if (taken.is_empty()) {
    // It may pass over a gap that barely fits, but never one of a larger class.
    for (const auto& [begin, size] : model) RC_ASSERT(size < 2 * std::max(least, FreeLists::kSmallest));
    return;
  }
  RC_ASSERT(model.contains(taken.begin));
  const size_t size = model.extract(taken.begin).mapped();
  RC_ASSERT(size >= least);
  RC_ASSERT(taken.size() == std::min(size, wanted));
  if (size - taken.size() >= FreeLists::kSmallest) model[taken.end] = size - taken.size();
}

TEST(FreeListsTest, HandsOutEachByteOnceAndLosesOnlyCrumbs) {
  EXPECT_TRUE(rc::check([] {
    FreeLists lists;
    Gaps model;
    uint8_t* next = kFirstGap;
    for (int steps = any_between(1, 200); steps > 0; --steps) {
      if (any_bool()) {
        take_and_check(lists, model);
        continue;
      }
      const size_t size = any_size();
      RC_ASSERT(lists.add({next, next + size}) == (size >= FreeLists::kSmallest));
      if (size >= FreeLists::kSmallest) model[next] = size;
      next += size + 8;
    }
    RC_ASSERT(gaps_in(lists) == model);
  }));
}

}  // namespace
}  // namespace ijen::heap
