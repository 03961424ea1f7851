#include "loading/number_set.h"

#include <gtest/gtest.h>

#include <thread>

namespace ijen {
namespace {

TEST(NumberSet, IsReadWhileItGrows) {
  constexpr uint64_t kCount = 20'000;
  auto number_at = [](uint64_t index) { return index << 32 | 64; };
  NumberSet set;
  std::atomic<uint64_t> added = 0;
  std::thread writer([&] {
    for (uint64_t index = 1; index <= kCount; ++index) {
      set.add(number_at(index));
      set.add(number_at(index));
      added = index;
    }
  });
  int wrong = 0;
  for (uint64_t last = 0; last < kCount; last = added) {
    if (last != 0 && !(set.contains(number_at(last)) && set.contains(number_at(1)))) ++wrong;
    if (set.contains(number_at(last) + 1)) ++wrong;
  }
  writer.join();
  EXPECT_EQ(wrong, 0);
  for (uint64_t index = 1; index <= kCount; ++index) ASSERT_TRUE(set.contains(number_at(index)));
  set.clear();
  EXPECT_FALSE(set.contains(number_at(1)));
}

}  // namespace
}  // namespace ijen
