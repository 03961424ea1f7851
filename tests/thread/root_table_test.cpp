#include "thread/root_table.h"

#include <gtest/gtest.h>

#include <set>
#include <thread>

namespace ijen {
namespace {

TEST(RootTable, ReusesPlacesThatAnotherThreadHasRemoved) {
  constexpr size_t kAtOnce = 1000;
  static auto* const table = new RootTable;
  std::set<StoredRef*> all;
  for (int round = 0; round < 20; ++round) {
    std::set<StoredRef*> places;
    for (size_t i = 0; i < kAtOnce; ++i) places.insert(table->add(Ref<>::from_bits(1)));
    size_t visited = 0;
    table->visit([&](StoredRef& /*place*/) { ++visited; });
    ASSERT_EQ(places.size(), kAtOnce);
    ASSERT_EQ(visited, kAtOnce);
    all.insert(places.begin(), places.end());
    std::thread([&] {
      for (StoredRef* place : places) table->remove(place);
    }).join();
  }
  EXPECT_LT(all.size(), 3 * kAtOnce);
}

}  // namespace
}  // namespace ijen
