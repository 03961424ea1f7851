#include "loading/layout.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace ijen {
namespace {

using testing::ElementsAre;

struct Layout {
  std::vector<FieldOffset> offsets;
  uint32_t end;
};

// A field for each letter of a descriptor.
Layout lay_out(std::string_view letters, uint32_t start, decltype(pack_fields)* pack = pack_fields) {
  Layout layout{std::vector<FieldOffset>(letters.size()), 0};
  std::vector<FieldPlace> places;
  for (size_t i = 0; i < letters.size(); ++i) places.push_back({basic_type_of(letters[i]), &layout.offsets[i]});
  layout.end = pack(places, start);
  return layout;
}

TEST(Layout, ALoneFieldFollowsTheHeader) {
  for (const char* letter : {"Z", "B", "C", "S", "I", "F", "J", "D", "L"}) {
    EXPECT_THAT(lay_out(letter, 8).offsets, ElementsAre(8));
  }
}

TEST(Layout, WideFieldsComeFirst) { EXPECT_THAT(lay_out("BSILJ", 8).offsets, ElementsAre(26, 24, 20, 16, 8)); }

TEST(Layout, NarrowFieldsFillTheGapAfterTheSuperclass) {
  EXPECT_THAT(lay_out("JISB", 9).offsets, ElementsAre(16, 12, 10, 9));
  EXPECT_THAT(lay_out("JL", 12).offsets, ElementsAre(16, 12));
  EXPECT_THAT(lay_out("JSBB", 12).offsets, ElementsAre(16, 12, 14, 15));
}

TEST(Layout, StaticReferencesComeFirst) {
  EXPECT_THAT(lay_out("JLI", 96, pack_references_first).offsets, ElementsAre(104, 96, 100));
}

TEST(Layout, FieldsAreAlignedAndApartAndReferencesAdjacent) {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string letters(random() % 9, ' ');
    for (char& letter : letters) letter = "BSIJL"[random() % 5];
    const uint32_t start = 8 + random() % 8;
    SCOPED_TRACE(letters + " from " + std::to_string(start));
    const Layout layout = lay_out(letters, start);

    std::vector<bool> taken(layout.end);
    int32_t next_reference = 0;
    for (size_t i = 0; i < letters.size(); ++i) {
      const int size = size_in_bytes(basic_type_of(letters[i]));
      const int32_t offset = layout.offsets[i];
      ASSERT_EQ(offset % size, 0);
      ASSERT_GE(offset, start);
      ASSERT_LE(offset + size, layout.end);
      ASSERT_EQ(std::count(taken.begin() + offset, taken.begin() + offset + size, true), 0);
      std::fill_n(taken.begin() + offset, size, true);
      if (letters[i] != 'L') continue;
      ASSERT_TRUE(next_reference == 0 || next_reference == offset);
      next_reference = offset + size;
    }
    ASSERT_LT(std::count(taken.begin() + start, taken.end(), false), 8);
  }
}

}  // namespace
}  // namespace ijen
