// A pack is a file that never changes: a header, the entries in the order in which a run used them, an index and a
// filter.
//
// The index is a hash table in pages, so a run reads only the pages that it asks about. Each part has its own checksum.
// An entry's also covers its key and the VM's build, so whatever happens to the file, even while it is open, bytes that
// pass are the ones that this build stored under that key.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "base/bits.h"
#include "base/checksum.h"
#include "cache/store.h"

namespace ijen::cache {

inline constexpr size_t kLargestEntry = 16 * MiB - 1;
inline constexpr size_t kLargestPack = GiB - 1;

// A name of 128 bits.
struct Id {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Id&) const = default;
};

// It shows only the public half of the digest. The seal checks the other half.
inline Id id_of(Key key) {
  const uint64_t detail = checksum_of_value(key.detail);  // For 8 bytes, no two are the same.
  return {key.digest.words[0] ^ detail, (key.digest.words[1] ^ detail) + static_cast<uint64_t>(key.kind)};
}

inline uint64_t checksum_of_entry(std::span<const uint8_t> bytes, const Id& id, const Digest& build) {
  return checksum_of(bytes) ^ id.low ^ (id.high * 3) ^ build.start();
}

struct Row {
  Id id;
  uint64_t checksum;
  uint32_t offset : 30;  // 0 in a free row.
  // What this run has found out. Both are 0 in the file.
  uint32_t is_used : 1;
  uint32_t is_damaged : 1;
  uint32_t size : 24;
  uint32_t kind : 4;
  uint32_t idleness : 4;  // Grows each time that it is copied to a new pack by a run that has not used it.
};
static_assert(static_cast<int>(Kind::Count) <= 16);

struct IndexPage {
  static constexpr size_t kRows = 127;

  static size_t number_for(const Id& id, size_t page_count) { return (id.low >> 32) * page_count >> 32; }

  // The row of that id, or else a free one, or else null.
  Row* place_for(const Id& id) {
    size_t at = static_cast<uint32_t>(id.low) * kRows >> 32;
    for (size_t tried = 0; tried < kRows; ++tried, at = at + 1 == kRows ? 0 : at + 1) {
      if (rows[at].offset == 0 || rows[at].id == id) return &rows[at];
    }
    return nullptr;
  }

  std::array<Row, kRows> rows;
  std::array<uint64_t, 3> unused;
  uint64_t checksum;
};
static_assert(sizeof(IndexPage) == 4096, "a row is as long as the format says");

// A Bloom filter of the ids, which answers nearly every lookup that fails. Each id has five bits in one word.
class Filter {
 public:
  static constexpr size_t kBytesPerPage = 192;

  explicit Filter(size_t page_count = 0) : words_(page_count * kBytesPerPage / sizeof(uint64_t)) {}

  std::span<uint8_t> bytes() { return {reinterpret_cast<uint8_t*>(words_.data()), words_.size() * sizeof(uint64_t)}; }
  void add(const Id& id) { words_[word_for(id)] |= bits_for(id); }
  bool may_have(const Id& id) const { return (bits_for(id) & ~words_[word_for(id)]) == 0; }

 private:
  size_t word_for(const Id& id) const { return (id.high >> 32) * words_.size() >> 32; }
  static uint64_t bits_for(const Id& id) {
    uint64_t bits = 0;
    for (int shift = 0; shift < 30; shift += 6) bits |= uint64_t{1} << (id.high >> shift & 63);
    return bits;
  }

  std::vector<uint64_t> words_;
};

struct PackHeader {
  static constexpr std::array<char, 8> kMagic{'I', 'j', 'e', 'n', 'P', 'a', 'k', '1'};

  std::array<char, 8> magic;
  Digest build;
  uint32_t index_offset;
  uint32_t page_count;
  uint64_t entry_count;
  uint64_t filter_checksum;
  std::array<char, 440> application;  // For people. It ends with a zero, and may be cut short.
  uint64_t checksum;
};
static_assert(sizeof(PackHeader) == 512);

}  // namespace ijen::cache
