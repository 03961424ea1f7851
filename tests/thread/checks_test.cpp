// Each check of the checked build fires on a planted fault, with no collection and no second thread.
#include <gtest/gtest.h>

#include "base/mutex.h"
#include "thread/handle.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

class ChecksDeathTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!checks::kEnabled) GTEST_SKIP() << "This is not the checked build.";
  }

  ChecksDeathTest() { thread.start_running(); }
  ~ChecksDeathTest() override {
    thread.destroy();
    checks::set_thread_state(checks::ThreadState::Foreign);
  }

  static Ref<> some_object() { return Ref<>::from_bits(1); }

  Thread& thread = *Thread::create();
  Mutex<LockRank::Loading> outer;
  Mutex<LockRank::Leaf> inner;
};

TEST_F(ChecksDeathTest, ARefDiesAtAPoll) {
  const Ref<> object = some_object();
  EXPECT_EQ(object.bits(), 1U);
  thread.poll();
  EXPECT_DEATH(object.get(), "a Ref is used after a place where its object may have moved");
}

TEST_F(ChecksDeathTest, AHandleOutlivesAPoll) {
  HandleScope scope(thread);
  const Handle<> object = scope.root(some_object());
  thread.poll();
  EXPECT_EQ(object.get().bits(), 1U);
}

TEST_F(ChecksDeathTest, AStoppedThreadTouchesNoObject) {
  HandleScope scope(thread);
  const Handle<> object = scope.root(some_object());
  const Stopped stopped(thread);
  EXPECT_DEATH(object.get().get(), "a thread uses a Ref while it is stopped");
}

TEST_F(ChecksDeathTest, MutexesAreTakenInTheOrderOfTheirRanks) {
  {
    const Locked first(outer);
    const Locked second(inner);
  }
  const Locked locked(inner);
  EXPECT_DEATH(outer.lock(), "the mutex Loading is taken under Leaf");
}

TEST_F(ChecksDeathTest, NoSafepointComesUnderAMutex) {
  const Locked locked(outer);
  EXPECT_DEATH(thread.poll(), "a safepoint may come under the mutex Loading");
  EXPECT_DEATH(const ThreadList list(&thread), "a safepoint may come under the mutex Loading");
}

TEST_F(ChecksDeathTest, OnlyAStoppedThreadWaitsForAMutexThatLastsAcrossSafepoints) {
  Mutex<LockRank::CacheGathering> lasting;
  EXPECT_DEATH(lasting.lock(), "a running thread waits for the mutex CacheGathering");
}

TEST_F(ChecksDeathTest, AnInvariantIsAsserted) {
  EXPECT_DEATH((thread.mutator.critical_depth = 1, thread.destroy()), "critical_depth == 0");
}

}  // namespace
}  // namespace ijen
