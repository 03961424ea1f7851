// Allocation, ageing, cards, compaction and unloading.
#include <algorithm>

#include "heap/heap_fixture.h"

namespace ijen {
namespace {

using heap::Collector;
using heap::Pool;

class GenerationsTest : public CollectorTest {
 protected:
  // G1 runs out by whole regions. For the others it is 0.
  static size_t region_size() { return flags.G1HeapRegionSize; }

  int collections_until_promoted() {
    const size_t before = used_in(Pool::Tenured);
    root(make_node(1));
    int collections = 0;
    for (; used_in(Pool::Tenured) == before && collections < 20; ++collections) collect_young();
    return collections;
  }
};

TEST_P(GenerationsTest, ReusedMemoryIsZero) {
  start(16 * MiB);
  for (size_t i = 0; i < 600; ++i) {
    const auto bytes = make_bytes(i % 50 == 0 ? 3 * MiB + i : i * i % 70'000)->elements();
    const std::vector<uint8_t> zeros(bytes.size() + 1);
    ASSERT_EQ(std::memcmp(bytes.data(), zeros.data(), bytes.size()), 0) << i;
    std::memset(bytes.data(), 0xff, bytes.size());
    if (i % 200 == 199) collect_full();
  }
  EXPECT_GT(count_of(Collector::Young), 0U);
}

TEST_P(GenerationsTest, CopyingCountsAgeAndKeepsHashAndLock) {
  start(16 * MiB);
  constexpr uint32_t kStatus = 0x1abcdefU << status::kHashShift | status::kHeld;
  const Handle<> node = root(make_node(7));
  node->status() = kStatus;
  for (uint32_t age = 1; age <= 3; ++age) {
    const StoredRef before = node;
    collect_young();
    EXPECT_NE(before, node.get());
    EXPECT_EQ(age_of(node), age);
  }
  collect_full();
  EXPECT_EQ(node->status() & ~status::kAgeMask, kStatus);
  EXPECT_EQ(id_of(node), 7);
}

TEST_P(GenerationsTest, PromotesAtTheTenuringThreshold) {
  for (const auto& [threshold, collections] : {std::pair{0, 1}, {3, 4}, {15, 16}, {16, 20}}) {
    start(16 * MiB, [value = threshold] { flags.MaxTenuringThreshold = value; });
    EXPECT_EQ(collections_until_promoted(), collections) << threshold;
    TearDown();
  }
}

TEST_P(GenerationsTest, PromotesEarlyWhenSurvivorsAreCrowded) {
  start(16 * MiB, [] { flags.NewSize = flags.MaxNewSize = 5 * MiB; });
  for (int i = 0; i < 40; ++i) root(make_bytes(10 * KiB));
  EXPECT_EQ(collections_until_promoted(), 2);
}

TEST_P(GenerationsTest, PretenuresBySize) {
  start(16 * MiB, [] { flags.PretenureSizeThreshold = 256; });
  const size_t before = used_in(Pool::Tenured);
  make_bytes(100);
  EXPECT_EQ(used_in(Pool::Tenured), before);
  const size_t size = make_bytes(300)->size();
  EXPECT_EQ(used_in(Pool::Tenured), before + size);
}

TEST_P(GenerationsTest, OldObjectsKeepYoungOnesThroughCards) {
  start(32 * MiB);
  const Class& klass = define_class(true);
  const Handle<ObjectArray> array = root(make_array(100'000, Placement::Tenured));
  const Ref<> in_static = make_node(-1);
  barrier::store(static_of(klass), in_static);
  for (int i = 0; i < array->length(); i += 997) {
    const Ref<> node = make_node(i);
    array->store(i, node);
  }
  for (int round = 0; round < 17; ++round) {
    EXPECT_EQ(*barrier::card_of(array->data() + 997), round < 16 ? barrier::kDirtyCard : barrier::kCleanCard);
    collect_young();
    EXPECT_EQ(id_of(*static_of(klass)), -1);
    for (int i = 0; i < array->length(); i += 997) ASSERT_EQ(id_of(array->at(i)), i);
  }
}

TEST_P(GenerationsTest, AClassLivesAsLongAsItsInstances) {
  start(16 * MiB);
  Class& doomed = define_class(false);
  Class& used = define_class(false);
  make(doomed, kNodeSize, Placement::Tenured);
  const Handle<> instance = root(make(used, kNodeSize));
  const Ref<> in_static = make_node(5);
  barrier::store(static_of(used), in_static);
  const StoredRef mirror = used.mirror;

  collect_full();
  collect_young();
  EXPECT_TRUE(doomed.has(trait::kDead));
  EXPECT_FALSE(used.has(trait::kDead));
  EXPECT_NE(used.mirror, mirror);
  EXPECT_EQ(id_of(*static_of(used)), 5);

  instance.set(nullptr);
  collect_full();
  EXPECT_TRUE(used.has(trait::kDead));
}

TEST_P(GenerationsTest, ALongListNeedsNoDeepStack) {
  constexpr int kLength = 1'000'000;  // A frame for each would overflow any thread's stack.
  start(64 * MiB, [] { flags.VerifyHeap = false; });
  const Handle<> head = root(Ref<>());
  for (int i = 0; i < kLength; ++i) {
    const Ref<> node = make_node(i);
    node->set(kRight, head.get());
    head.set(node);
  }
  collect_full();
  int expected = kLength;
  for (Ref<> node = head.get(); node && id_of(node) == expected - 1; node = node->get<Ref<>>(kRight)) --expected;
  EXPECT_EQ(expected, 0);
}

TEST_P(GenerationsTest, LiveDataCanFillTheHeapAndTheProgramGoesOn) {
  start(16 * MiB, [] { flags.VerifyHeap = false; });
  const Handle<> head = root(Ref<>());
  for (int round = 0; round < 2; ++round) {
    size_t live = 0;
    for (Ref<> node; make_bytes(100) && (node = make_node(0)); live += kNodeSize) {
      node->set(kLeft, head.get());
      head.set(node);
    }
    EXPECT_GT(live, 16 * MiB / 100 * 98 - region_size());
    head.set(nullptr);
  }
  EXPECT_LT(count_of(Collector::Young) + count_of(Collector::Full), 600U);
}

TEST_P(GenerationsTest, AHeapThatHasRefusedIsFull) {
  start(16 * MiB, [] { flags.VerifyHeap = false; });
  const Handle<> head = root(Ref<>());
  for (Ref<> node; (node = make_node(0)); head.set(node)) node->set(kLeft, head.get());
  EXPECT_LT(count_of(Collector::Full), 40U);
  for (int attempt = 0; attempt < 3; ++attempt) EXPECT_FALSE(make_node(0));
}

TEST_P(GenerationsTest, AHeapThatIsMostlyYoungFillsUp) {
  start(24 * MiB, [] {
    flags.VerifyHeap = false;
    flags.NewSize = flags.MaxNewSize = 20 * MiB;
  });
  const Handle<> head = root(Ref<>());
  size_t live = 0;
  for (Ref<> node; (node = make_node(0)); live += kNodeSize) {
    node->set(kLeft, head.get());
    head.set(node);
  }
  EXPECT_GT(live, 23 * MiB);
}

TEST_P(GenerationsTest, ObjectsThatStartOldAreCollectedLongBeforeTheLimit) {
  start(512 * MiB, [] { flags.VerifyHeap = false; });
  for (int i = 0; i < 2000; ++i) ASSERT_TRUE(make_array(50'000, Placement::Tenured));
  EXPECT_LT(heap::peak_usage(Pool::Tenured, heap::current_usage()).used, 200 * MiB);
}

TEST_P(GenerationsTest, OneArrayCanTakeNearlyAllOfTheHeap) {
  start(32 * MiB);
  for (int i = 0; i < 6; ++i) EXPECT_TRUE(make_bytes(31 * MiB + 600 * KiB - region_size()));
  EXPECT_FALSE(make_bytes(32 * MiB));
  EXPECT_FALSE(make_bytes(INT32_MAX));
  EXPECT_LE(heap::committed(), heap::maximum());
}

TEST_P(GenerationsTest, AThreadThatMayNotCollectGrowsTheHeapAndThenFails) {
  start(16 * MiB);
  thread().mutator.may_collect = false;
  while (make_bytes(1000)) continue;
  EXPECT_GT(heap::used(), 14 * MiB);
  EXPECT_EQ(count_of(Collector::Young) + count_of(Collector::Full), 0U);
  thread().mutator.may_collect = true;
  EXPECT_TRUE(make_bytes(1000));
}

TEST_F(HeapTest, StressMovesObjectsAtEveryAllocationAndPoisonsTheOldPlace) {
  start(16 * MiB, [] { flags.CollectEvery = 1; });
  const Handle<> node = root(make_node(3));
  const StoredRef stale = node;
  make_node(4);
  EXPECT_EQ(id_of(node), 3);
  EXPECT_GE(stale->get<uint32_t>(Object::kClassOffset), metaspace::kHighest);
  for (int i = 0; i < 298; ++i) make_node(i);
  EXPECT_EQ(count_of(Collector::Young), 300U);
  EXPECT_EQ(count_of(Collector::Full), 2U);
}

TEST_F(HeapTest, TheCheckerFindsAMissingBarrierAndAStaleReference) {
  start(16 * MiB);
  const Handle<> holder = root(make_node(1, Placement::Tenured));
  const StoredRef young = make_node(2);
  EXPECT_DEATH((*holder->address_at<StoredRef>(kLeft) = young, collect_full()), "clean card");
  collect_full();
  EXPECT_DEATH((root<Object>(young), collect_full()), "outside the spaces");
}

TEST_P(GenerationsTest, StatisticsFollowCollections) {
  start(16 * MiB);
  const uint64_t allocated = heap::allocated_bytes(thread());
  for (int i = 0; i < 1000; ++i) make_node(i);
  const size_t size = root(make_bytes(20 * KiB))->size();
  collect_full();
  EXPECT_EQ(heap::allocated_bytes(thread()) - allocated, 1000 * kNodeSize + size);

  const heap::CollectorTotals full = heap::totals_of(Collector::Full);
  EXPECT_EQ(full.count, 1U);
  EXPECT_EQ(full.nanos, full.last.end - full.last.start);
  EXPECT_EQ(full.last.cause, CollectionCause::SystemGc);
  EXPECT_EQ(full.last.after[Pool::Tenured].used, full.last.before[Pool::Tenured].used + size);
  EXPECT_EQ(heap::usage_after_collection(Pool::Tenured, heap::current_usage()).used, heap::used());
  EXPECT_GT(heap::peak_usage(Pool::Eden, heap::current_usage()).used, size);
  heap::reset_peak_usage(Pool::Eden, heap::current_usage());
  EXPECT_EQ(heap::peak_usage(Pool::Eden, heap::current_usage()).used, 0U);
}

INSTANTIATE_TEST_SUITE_P(, GenerationsTest, testing::ValuesIn(heap::kAlgorithms), testing::PrintToStringParamName());

}  // namespace
}  // namespace ijen
