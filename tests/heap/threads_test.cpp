// Collections with several threads: critical regions, and the Reference Handler's wait.
#include <unistd.h>

#include <thread>

#include "heap/heap_fixture.h"

namespace ijen {
namespace {

using heap::Collector;

class ThreadsTest : public CollectorTest {
 protected:
  static std::thread spawn(const std::function<void()>& body) {
    return std::thread([body] {
      const AttachedThread attached;
      body();
    });
  }
  static void join(std::thread& other) {
    const Stopped stopped(thread());
    other.join();
  }
  static void pause() {
    const Stopped stopped(thread());
    usleep(30'000);
  }
};

TEST_P(ThreadsTest, ACollectionWaitsForACriticalRegion) {
  start(16 * MiB);
  make_node(0);  // Leaves a gap to slide into.
  const Handle<> node = root(make_node(1));
  const StoredRef pinned = node;
  heap::enter_critical(thread());
  std::thread collector = spawn([] { collect_full(); });
  pause();
  heap::enter_critical(thread());
  for (int i = 0; i < 8; ++i) EXPECT_TRUE(make_bytes(MiB));
  heap::leave_critical(thread());
  pause();
  EXPECT_EQ(pinned, node.get());
  EXPECT_EQ(count_of(Collector::Full), 0U);
  heap::leave_critical(thread());
  join(collector);
  EXPECT_NE(pinned, node.get());
}

TEST_P(ThreadsTest, TheReferenceHandlerWakesForPendingReferences) {
  start(16 * MiB);
  size_t handled = 0;
  std::thread handler = spawn([&] {
    heap::wait_for_pending_references(thread());
    handled = take_pending().size();
  });
  pause();
  const Handle<> node = root(make_node(1));
  root(make_reference(ReferenceKind::Weak, node));
  node.set(nullptr);
  collect_full();
  join(handler);
  EXPECT_EQ(handled, 1U);
}

TEST_P(ThreadsTest, ThreadsThatRunOutTogetherShareOneCollection) {
  constexpr int kThreads = 4, kNodes = 400'000, kListLength = 1000;
  start(32 * MiB, [] { flags.NewSize = flags.MaxNewSize = 5 * MiB; });
  auto build_lists = [this] {
    const Handle<> head = root(Ref<>());
    for (int i = 0; i < kNodes; ++i) {
      const Ref<> node = make_node(i);
      if (i % kListLength != 0) node->set(kLeft, head.get());
      head.set(node);
      if (i % kListLength != kListLength - 1) continue;
      heap::enter_critical(thread());
      int next = i;
      // Native code has plain addresses.
      const Object* link = head.get().get();
      for (const Stopped in_native(thread()); link != nullptr && link->get<int32_t>(kId) == next; --next) {
        link = reinterpret_cast<const Object*>(uintptr_t{link->get<uint32_t>(kLeft)} << ref_shift());
      }
      heap::leave_critical(thread());
      ASSERT_EQ(next, i - kListLength);
    }
  };
  std::vector<std::thread> threads(kThreads);
  for (std::thread& other : threads) other = spawn(build_lists);
  for (std::thread& other : threads) join(other);
  const size_t full_edens = size_t{kThreads} * kNodes * kNodeSize / (4 * MiB);
  EXPECT_LE(count_of(Collector::Young), full_edens);
  // The concurrent collector's eden grows until its evacuation starts.
  EXPECT_GE(count_of(Collector::Young), GetParam() == heap::Algorithm::Concurrent ? 0 : full_edens);
}

TEST_P(ThreadsTest, TheFramesOfAThreadThatHasNotRunAreScannedOnce) {
  if (GetParam() == heap::Algorithm::Concurrent) GTEST_SKIP() << "it scans no stack in a pause";
  start(16 * MiB, [] {
    flags.G1ConcRefinementThreads = 0;
    flags.mark_set(Flag::G1ConcRefinementThreads);
  });
  Parker asleep, alarm;
  std::thread sleeper = spawn([&] {
    const Handle<> node = root(make_node(7));
    for (int nap = 0; nap < 2; ++nap) {
      const Stopped stopped(thread());
      asleep.unpark();
      while (!alarm.park()) {
      }
    }
    EXPECT_EQ(id_of(node.get()), 7);
  });
  auto skips_in_next_collection = [&] {
    const uint64_t before = heap::rare_paths.skipped_stacks;
    collect_young();
    return heap::rare_paths.skipped_stacks - before;
  };
  for (int nap = 0; nap < 2; ++nap) {
    while (!asleep.park()) {
    }
    EXPECT_EQ(skips_in_next_collection(), 0U);
    EXPECT_EQ(skips_in_next_collection(), 1U);
    alarm.unpark();
  }
  join(sleeper);
}

TEST_P(ThreadsTest, ABusyThreadClaimsMoreThanItsTlabAtOnce) {
  start(64 * MiB, [] { flags.NewSize = flags.MaxNewSize = 20 * MiB; });
  const Tlab& tlab = thread().mutator.tlab;
  size_t largest_rest = 0;
  const uint64_t before = heap::allocated_bytes(thread());
  constexpr int kNodes = 400'000;
  for (int i = 0; i < kNodes; ++i) {
    ASSERT_FALSE(make_node(i)->get<Ref<>>(kLeft));
    ASSERT_LE(tlab.end - tlab.start, 32 * KiB);
    largest_rest = std::max<size_t>(largest_rest, tlab.end_of_claim - tlab.end);
  }
  EXPECT_GE(largest_rest, 128 * KiB);
  EXPECT_EQ(heap::allocated_bytes(thread()) - before, size_t{kNodes} * kNodeSize);
}

INSTANTIATE_TEST_SUITE_P(, ThreadsTest, testing::ValuesIn(heap::kAlgorithms), testing::PrintToStringParamName());

}  // namespace
}  // namespace ijen
