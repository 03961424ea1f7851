#include "verify/handler_ranges.h"

#include <gtest/gtest.h>

#include <random>

#include "support/parsed_class.h"

namespace ijen {
namespace {

constexpr int kCoveredLength = 60;

MethodSpec method_with_random_handlers(int count, std::mt19937& random) {
  MethodSpec method;
  for (int i = 0; i < kCoveredLength; ++i) method.code.op(Op::nop);
  for (int i = 0; i < count; ++i) {
    ExceptionHandler& handler = method.handlers.emplace_back();
    handler.start = static_cast<Bci>(random() % kCoveredLength);
    handler.end = handler.start + 1 + static_cast<int>(random() % (kCoveredLength - handler.start));
  }
  return method;
}

TEST(HandlerRanges, AgreeWithReadingTheWholeTable) {
  std::mt19937 random(1);
  HandlerRanges ranges;
  for (int count = 0; count < 40; ++count) {
    const MethodSpec method = method_with_random_handlers(count, random);
    const OwnedClassFile file = parsed_class(ClassBuilder().version(49).add_method(method));
    ranges.read(*file, file->methods()[0]);
    const auto scan = [&](Bci bci) {
      std::vector<int> rows;
      for (int row = 0; row < count; ++row) {
        if (method.handlers[row].start <= bci && bci < method.handlers[row].end) rows.push_back(row);
      }
      return rows;
    };
    for (Bci bci{0}; bci < kCoveredLength; ++bci) {
      const std::span<const int> rows = ranges.covering(bci);
      ASSERT_EQ(std::vector(rows.begin(), rows.end()), scan(bci));
      const auto [start, end] = ranges.stretch_around(bci);
      ASSERT_TRUE(start <= bci && bci < end);
      for (Bci other = start; other < std::min<int>(end, kCoveredLength); ++other) ASSERT_EQ(scan(other), scan(bci));
    }
  }
}

}  // namespace
}  // namespace ijen
