#include "code/code.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "base/flags.h"
#include "code/code_cache.h"

namespace ijen {
namespace {

class CodeCache : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    flags.ReservedCodeCacheSize = 4 * MiB;
    ASSERT_TRUE(code_cache::initialize());
  }

  static Code* install(size_t size, std::span<const Site> sites = {}, std::span<const EntryPoint> entries = {}) {
    const std::vector<uint8_t> instructions(size, 0x90);
    return Code::install({CodeKind::Baseline, "", instructions, sites, entries});
  }
};

TEST_F(CodeCache, FindsSitesAndEntries) {
  const Site sites[] = {{5, 0b101, false, Bci{3}, 2}, {40, 0, true, Bci{9}, 0}};
  const EntryPoint entries[] = {{0, 7}, {12, 33}};
  Code* code = install(41, sites, entries);
  EXPECT_EQ(code->site_at(code->start() + 5)->reference_registers, 0b101U);
  EXPECT_EQ(code->site_at(code->start() + 40)->bci, 9);
  EXPECT_EQ(code->site_at(code->start() + 6), nullptr);
  EXPECT_EQ(code->entry_at(Bci{12}), code->start() + 33);
  EXPECT_EQ(Code::containing(&sites), nullptr);
  code->free();
}

TEST_F(CodeCache, MapsEveryAddressToItsCodeAndMergesWhatIsFreed) {
  std::mt19937 random(2);
  std::vector<Code*> living;
  for (int step = 0; step < 2000; ++step) {
    Code* code = random() % 3 != 0 ? install(1 + random() % 40'000) : nullptr;
    if (code != nullptr) {
      living.push_back(code);
    } else if (!living.empty()) {
      std::swap(living[random() % living.size()], living.back());
      living.back()->free();
      living.pop_back();
    }
  }
  for (Code* code : living) {
    EXPECT_EQ(Code::containing(code->start() + random() % code->instruction_size()), code);
    code->free();
  }
  EXPECT_EQ(code_cache::used(), 0U);
  Code* whole = install(3 * MiB);
  ASSERT_NE(whole, nullptr);
  EXPECT_EQ(install(2 * MiB), nullptr);
  whole->free();
}

}  // namespace
}  // namespace ijen
