#include "cache/seal.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cache/pack_format.h"

namespace ijen::cache {
namespace {

TEST(Seal, OnlyItsSecretOpensIt) {
  const Digest secret = Digest().with("a class");
  for (const size_t size : {0, 1, 16, 17, 5000}) {
    const std::vector<uint8_t> bytes(size, 'x');
    std::vector<uint8_t> sealed = seal(secret, bytes);
    EXPECT_EQ(sealed, seal(secret, bytes));
    EXPECT_LT(std::ranges::count(sealed, 'x'), 64);

    // One that has been crafted to have the same name in a pack.
    Digest namesake = secret;
    ++namesake.words.back();
    ASSERT_EQ(id_of({Kind::Verification, namesake}), id_of({Kind::Verification, secret}));
    EXPECT_FALSE(unseal(namesake, sealed));

    ASSERT_TRUE(unseal(secret, sealed));
    sealed.resize(sealed.size() - kSealSize);
    EXPECT_EQ(sealed, bytes);
  }
}

TEST(Seal, OneThatHidesNothingStillChecksItsSecret) {
  const Digest secret = Digest().with("a class");
  std::vector<uint8_t> sealed = seal_without_hiding(secret, std::vector<uint8_t>(5, 'x'));
  EXPECT_FALSE(unseal(Digest().with("another"), sealed));
  EXPECT_TRUE(unseal(secret, sealed));
  EXPECT_EQ(std::string(sealed.begin(), sealed.end() - kSealSize), "xxxxx");
}

TEST(Seal, EntriesOfOneSecretShareNoKeyStream) {
  const Digest secret = Digest().with("a class");
  std::vector<uint8_t> bytes(64);
  const std::vector<uint8_t> first = seal(secret, bytes);
  bytes.back() = 1;
  EXPECT_FALSE(std::equal(first.begin(), first.begin() + 16, seal(secret, bytes).begin()));
}

}  // namespace
}  // namespace ijen::cache
