// G1's scanning of dirty cards while the program runs.
#include <unistd.h>

#include "heap/heap_fixture.h"

namespace ijen {
namespace {

class RefinementTest : public HeapTest {
 protected:
  RefinementTest() { algorithm_ = heap::Algorithm::G1; }

  static void wait_until(const std::function<bool()>& holds) {
    while (!holds()) {
      const Stopped stopped(thread());
      usleep(1000);
    }
  }
};

TEST_F(RefinementTest, OnlyTheCardsThatLeadToYoungObjectsAreLeftForThePause) {
  constexpr int kLength = 2'000'000, kStride = 64, kYoungAt = kLength / 2;
  // With so short a goal, a few thousand dirty cards are too many.
  start(64 * MiB, [] { flags.MaxGCPauseMillis = 1; });
  const Handle<ObjectArray> array = root(make_array(kLength, Placement::Tenured));
  const Handle<> old = root(make_node(1, Placement::Tenured));
  collect_concurrently();  // It starts the background thread.
  const Ref<> young = make_node(2);
  for (int i = 0; i < kLength; i += kStride) array->store(i, i == kYoungAt ? young : old.get());

  auto card_at = [&](int index) { return __atomic_load_n(barrier::card_of(array->data() + index), __ATOMIC_RELAXED); };
  wait_until([&] { return card_at(0) == barrier::kCleanCard && card_at(kLength - kStride) == barrier::kCleanCard; });
  EXPECT_GT(heap::rare_paths.refined_cards, 0U);
  EXPECT_NE(card_at(kYoungAt), barrier::kCleanCard);
  collect_young();
  EXPECT_EQ(id_of(array->at(kYoungAt)), 2);
}

}  // namespace
}  // namespace ijen
