#include "thread/safepoint.h"

#include <gtest/gtest.h>

#include <thread>
#include <vector>

#include "thread/handle.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

class Attached {
 public:
  Attached() {
    thread.bind_to_os_thread(1 * MiB);
    ThreadList(nullptr).add(thread);
    thread.start_running();
  }
  ~Attached() {
    ThreadList(&thread).remove(thread);
    thread.stop_running();
    thread.unbind();
    thread.destroy();
  }

  Thread& thread = *Thread::create();
};

// Each thread keeps two counters equal except between its polls, and every thread also asks for safepoints.
TEST(Safepoint, SeesNoThreadBetweenItsPolls) {
  constexpr int kThreads = 4, kRounds = 20'000, kSafepointEvery = 200;
  std::atomic<int> started[kThreads] = {}, finished[kThreads] = {};
  int safepoints = 0;
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int id = 0; id < kThreads; ++id) {
    threads.emplace_back([&, id] {
      const Attached self;
      for (int round = 0; round < kRounds; ++round) {
        ++started[id];
        ++finished[id];
        if (round % 3 == 0) {
          const Stopped in_native_code(self.thread);
        }
        self.thread.poll();
        if (round % kSafepointEvery != 0) continue;
        at_safepoint(self.thread, [&](std::span<Thread* const> /*threads*/) {
          ++safepoints;
          for (int other = 0; other < kThreads; ++other) {
            const int seen = started[other];
            std::this_thread::yield();
            EXPECT_EQ(finished[other], seen);
          }
        });
      }
    });
  }
  threads.clear();
  EXPECT_EQ(safepoints, kThreads * kRounds / kSafepointEvery);
}

TEST(Roots, HandlesAreUpdatedUntilTheirScopeEnds) {
  const Attached self;
  auto move_all = [&] {
    int moved = 0;
    self.thread.visit_roots([&](StoredRef& ref) {
      if (!ref) return;
      ref = Ref<>::from_bits(ref.bits() + 1);
      ++moved;
    });
    return moved;
  };
  {
    HandleScope scope(self.thread);
    const Handle<> handle = scope.root(Ref<>::from_bits(7));
    EXPECT_EQ(move_all(), 1);
    EXPECT_EQ(handle.get().bits(), 8U);
  }
  EXPECT_EQ(move_all(), 0);
}

TEST(Roots, ATableReusesRemovedPlaces) {
  StoredRef* first = strong_roots().add(Ref<>::from_bits(1));
  strong_roots().remove(first);
  strong_roots().visit([](StoredRef& /*ref*/) { ADD_FAILURE() << "a removed root was visited"; });
  EXPECT_EQ(strong_roots().add(Ref<>::from_bits(2)), first);
}

}  // namespace
}  // namespace ijen
