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
        at_safepoint(self.thread, "Test", [&](std::span<Thread* const> /*threads*/) {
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

// As above, but it is each thread's own counters that a handshake compares, whichever thread does its work.
TEST(Handshake, IsDoneOnceForEachThreadBetweenItsSteps) {
  constexpr int kThreads = 3, kHandshakes = 300;
  struct Steps {
    std::atomic<Thread*> thread = nullptr;
    int started = 0, finished = 0, handshakes = 0;
  } all_steps[kThreads];
  std::atomic<bool> is_over = false;
  std::vector<std::jthread> threads;
  for (Steps& steps : all_steps) {
    threads.emplace_back([&is_over, own = &steps] {
      const Attached self;
      own->thread = &self.thread;
      while (!is_over) {
        ++own->started;
        std::this_thread::yield();
        ++own->finished;
        if (own->finished % 2 == 0) {
          const Stopped in_native_code(self.thread);
          std::this_thread::yield();
        }
        self.thread.poll();
      }
    });
    while (steps.thread == nullptr) std::this_thread::yield();
  }
  auto compare = [&](Thread& thread) {
    for (Steps& steps : all_steps) {
      if (steps.thread != &thread) continue;
      EXPECT_EQ(steps.started, steps.finished);
      ++steps.handshakes;
    }
  };
  const Attached self;
  for (int round = 0; round < kHandshakes; round += 2) {
    const SafepointTurn turn(self.thread);
    turn.handshake_all(compare);
    turn.stop_the_world(
        "Test", [](std::span<Thread* const> /*threads*/) {}, compare);
  }
  is_over = true;
  for (const Steps& steps : all_steps) EXPECT_EQ(steps.handshakes, kHandshakes);
  const Stopped stopped(self.thread);
  threads.clear();
}

TEST(Handshake, AThreadRestsUntilItRunsAgain) {
  const Attached self;
  std::atomic<Thread*> sleeper = nullptr;
  Parker wake_up;
  bool rests_afterwards = true;
  std::jthread other([&] {
    const Attached own;
    {
      const Stopped asleep(own.thread);
      sleeper = &own.thread;
      wake_up.park();
    }
    rests_afterwards = own.thread.is_resting();
  });
  while (sleeper == nullptr) std::this_thread::yield();
  SafepointTurn(self.thread).handshake_all([](Thread& /*thread*/) {});
  EXPECT_TRUE(sleeper.load()->is_resting());
  {
    // Only the collector's handshakes may leave a thread resting.
    const ThreadList list(&self.thread);
    list.handshake(list.threads(), [](Thread& /*thread*/) {});
  }
  EXPECT_FALSE(sleeper.load()->is_resting());
  SafepointTurn(self.thread).handshake_all([](Thread& /*thread*/) {});
  wake_up.unpark();
  other.join();
  EXPECT_FALSE(rests_afterwards);
}

TEST(Safepoint, ItsCoordinatorDoesNotRestAfterwards) {
  const Attached self;
  at_safepoint(self.thread, "Test", [](std::span<Thread* const> threads) {
    for (Thread* thread : threads) thread->begin_resting();
  });
  EXPECT_FALSE(self.thread.is_resting());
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
