// What sets the collectors apart: concurrent cycles, mixed collections, large objects, gaps, and the rare paths.

#include "heap/heap_fixture.h"

namespace ijen {
namespace {

using heap::Algorithm;
using heap::Collector;
using heap::Pool;

class TreeTest : public CollectorTest {
 protected:
  Ref<> make_tree(int depth, int32_t id = 1) {
    HandleScope scope(thread());
    const Handle<> node = scope.root(make_node(id));
    for (int side = 0; depth > 0 && side < 2; ++side) {
      const Ref<> child = make_tree(depth - 1, 2 * id + side);
      node->set(side == 0 ? kLeft : kRight, child);
    }
    return node.get();
  }

  static bool is_tree(Ref<> node, int depth, int32_t id = 1) {
    if (depth < 0) return !node;
    return node && id_of(node) == id && is_tree(node->get<Ref<>>(kLeft), depth - 1, 2 * id) &&
           is_tree(node->get<Ref<>>(kRight), depth - 1, 2 * id + 1);
  }

  // Large enough for the gang to be called in.
  void keep_trees_through_collections() {
    constexpr int kDepth = 14, kTrees = 6;
    const Handle<ObjectArray> trees = root(make_array(kTrees));
    for (int round = 0; round < 3 * kTrees; ++round) {
      const Ref<> tree = make_tree(kDepth);
      trees->store(round % kTrees, tree);
      if (round % 3 == 2) collect_young();
      if (round % 5 == 4) collect_concurrently();
    }
    for (int i = 0; i < kTrees; ++i) EXPECT_TRUE(is_tree(trees->at(i), kDepth));
  }
};

TEST_P(TreeTest, WorkersShareALargeGraph) {
  start(32 * MiB);
  // Helpers join only if they wake in time, which on a busy machine may take some tries.
  const bool has_helpers = GetParam() != Algorithm::Serial;
  int tries = 0;
  do {
    const HandleScope scope(thread());
    keep_trees_through_collections();
  } while (has_helpers && heap::rare_paths.shared_evacuations == 0 && ++tries < 20);
  EXPECT_EQ(heap::rare_paths.shared_evacuations != 0, has_helpers);
  EXPECT_EQ(heap::rare_paths.failed_copies, 0U);
  EXPECT_EQ(heap::rare_paths.spilled_objects, 0U);
}

TEST_P(TreeTest, AFullMarkStackSpills) {
  start(32 * MiB, [] { flags.MarkStackSizeMax = 2; });
  keep_trees_through_collections();
  EXPECT_GT(heap::rare_paths.spilled_objects, 0U);
}

TEST_P(TreeTest, ObjectsThatFindNoRoomStay) {
  start(32 * MiB, [] { flags.FailEvacuationEvery = 1; });
  const Handle<> node = root(make_node(1));
  const StoredRef before = node;
  collect_young();
  // G1 turns its region into an old one. The others must compact.
  EXPECT_EQ(before == node.get(), heap::uses_regions());
  EXPECT_EQ(count_of(Collector::Full), heap::uses_regions() ? 0U : 1U);
  keep_trees_through_collections();
}

TEST_P(TreeTest, PromotionsThatFindNoRoomStay) {
  start(32 * MiB, [] {
    flags.FailPromotionEvery = 2;
    flags.MaxTenuringThreshold = 0;
  });
  keep_trees_through_collections();
  EXPECT_GT(heap::rare_paths.failed_copies, 0U);
}

INSTANTIATE_TEST_SUITE_P(, TreeTest, testing::ValuesIn(heap::kAlgorithms), testing::PrintToStringParamName());

class CycleTest : public CollectorTest {
 protected:
  static constexpr int kEntries = 4000;

  // Every second one is then dropped, so that nothing can be freed in large pieces.
  Handle<ObjectArray> make_riddled_heap() {
    const Handle<ObjectArray> entries = root(make_array(kEntries));
    for (int i = 0; i < kEntries; ++i) {
      const Ref<> bytes = make_bytes(2000);
      entries->store(i, bytes);
    }
    collect_full();
    for (int i = 0; i < kEntries; i += 2) entries->store(i, nullptr);
    return entries;
  }
};

TEST_P(CycleTest, UnloadsClassesAndMovesNothingOld) {
  start(16 * MiB);
  Class& doomed = define_class(false);
  Class& used = define_class(false);
  make(doomed, kNodeSize, Placement::Tenured);
  const Handle<> instance = root(make(used, kNodeSize));
  const StoredRef mirror = used.mirror;
  collect_concurrently();
  EXPECT_TRUE(doomed.has(trait::kDead));
  EXPECT_FALSE(used.has(trait::kDead));
  EXPECT_EQ(used.mirror, mirror);
  collect_young();
  instance.set(nullptr);
  collect_concurrently();
  EXPECT_TRUE(used.has(trait::kDead));
}

TEST_P(CycleTest, FindsAnObjectThatIsMovedBehindTheMarking) {
  start(32 * MiB);
  // The object is at the end of a list, which the marking takes far longer to follow than the move takes.
  const Handle<> head = root(make_node(7, Placement::Tenured));
  weak_table_ = {head.get()};
  for (int i = 0; i < 100'000; ++i) {
    const Ref<> node = make_node(0, Placement::Tenured);
    node->set(kLeft, head.get());
    head.set(node);
  }
  collect_full();
  StoredRef last = head;  // It is no root, and a cycle does not move it.
  while (last->get<Ref<>>(kLeft) != weak_table_[0]) last = last->get<Ref<>>(kLeft);

  heap::collect_soon(thread(), CollectionCause::Metaspace);
  const uint64_t pauses_before_remark = heap::totals_of(heap::Collector::Cycle).count;
  const Handle<> holder = root(make_node(1));
  holder->set(kLeft, last->get<Ref<>>(kLeft));
  last->set(kLeft, Ref<>());
  ASSERT_EQ(heap::totals_of(heap::Collector::Cycle).count, pauses_before_remark);

  collect_concurrently();
  EXPECT_GT(heap::totals_of(heap::Collector::Cycle).count, pauses_before_remark);
  // A marking that had missed the object would have cleared its weak entry.
  ASSERT_EQ(weak_table_[0], holder->get<Ref<>>(kLeft));
  EXPECT_EQ(id_of(weak_table_[0]), 7);
}

TEST_P(CycleTest, KeepsAnObjectThatIsPassedFromOneHolderToTheNext) {
  start(16 * MiB);
  const Handle<> from = root(make_node(1, Placement::Tenured));
  const Ref<> hidden = make_node(7, Placement::Tenured);
  from->set(kLeft, hidden);
  // Each step of the marking is a race, so the object is moved all the while.
  heap::collect_soon(thread(), CollectionCause::Metaspace);
  for (int i = 0; i < 100'000; ++i) {
    const Ref<> to = make_node(2);
    to->set(kLeft, from->get<Ref<>>(kLeft));
    from->set(kLeft, Ref<>());
    from.set(to);
    thread().poll();
  }
  collect_concurrently();
  EXPECT_EQ(id_of(from->get<Ref<>>(kLeft)), 7);
}

TEST_P(CycleTest, ScatteredGarbageIsReusedWithoutAFullCollection) {
  start(64 * MiB);
  const Handle<ObjectArray> entries = make_riddled_heap();
  const std::vector<StoredRef> places(entries->data(), entries->data() + kEntries);
  const size_t before = used_in(Pool::Tenured);
  collect_concurrently();
  for (int i = 0; i < 4; ++i) collect_young();
  EXPECT_LT(used_in(Pool::Tenured), before / 8 * 5);
  int moved = 0;
  for (int i = 0; i < kEntries; ++i) moved += entries->at(i) != places[i] ? 1 : 0;
  if (GetParam() == Algorithm::G1) {
    EXPECT_GT(moved, kEntries / 4);
    EXPECT_EQ(count_of(Collector::Full), 1U);
  } else {
    EXPECT_EQ(moved, 0);
    EXPECT_LT(make_array(300, Placement::Tenured).bits(), places[kEntries / 2 + 1].bits());
  }
}

INSTANTIATE_TEST_SUITE_P(, CycleTest, testing::Values(Algorithm::Cms, Algorithm::G1),
                         testing::PrintToStringParamName());

TEST_F(HeapTest, G1FreesDeadLargeObjectsInYoungCollectionsAndNeverMovesLiveOnes) {
  algorithm_ = Algorithm::G1;
  start(32 * MiB);
  const Handle<> holder = root(make_node(1, Placement::Tenured));
  const StoredRef kept = make_bytes(3 * MiB);
  holder->set<Ref<>>(kLeft, kept);
  for (int i = 0; i < 100; ++i) ASSERT_TRUE(make_bytes(3 * MiB));
  EXPECT_EQ(count_of(Collector::Full), 0U);
  collect_full();
  EXPECT_EQ(kept, holder->get<Ref<>>(kLeft));
}

}  // namespace
}  // namespace ijen
