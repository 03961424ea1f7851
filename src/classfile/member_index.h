// Finding a field or a method by name and descriptor, in a table that holds no pointers.
//
// An index is a hash table at most half full, with linear probing. A cell holds a member's number plus one, and in the
// bits that this leaves free a part of its hash, so that a search seldom reads a member that it does not want. The hash
// is the same in every run, so names can be chosen to collide. A class with such names gets a sorted list of member
// numbers instead, told apart by having exactly one cell a member.
#pragma once

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>
#include <vector>

#include "classfile/class_file.h"

namespace ijen {

// `Member` is FieldInfo or MethodInfo.
template <class Member>
class MemberIndex {
 public:
  MemberIndex(const ClassFile& file, std::span<const Member> members) : file_(file), members_(members) {}

  // Returns the number of a member that repeats another, or -1.
  int build(std::vector<uint16_t>& cells) const {
    if (members_.empty()) return -1;
    cells.assign(std::bit_ceil(2 * members_.size()), 0);
    int duplicate = -1;
    for (size_t number = 0; number < members_.size(); ++number) {
      const Key key = key_of(number);
      const int cell = probe(cells, key);
      if (cell < 0) return build_sorted(cells);
      if (cells[cell] == 0) {
        cells[cell] = static_cast<uint16_t>(tag_of(key, cells.size()) | (number + 1));
      } else if (duplicate < 0) {
        duplicate = static_cast<int>(number);
      }
    }
    return duplicate;
  }

  int find(std::span<const uint16_t> cells, Name name, Name descriptor) const {
    const Key wanted{name, descriptor};
    if (cells.size() != members_.size()) {
      const int cell = probe(cells, wanted);
      return cell < 0 ? -1 : static_cast<int>(cells[cell] & (cells.size() - 1)) - 1;
    }
    const auto found = std::partition_point(cells.begin(), cells.end(), [&](uint16_t n) { return key_of(n) < wanted; });
    return found != cells.end() && key_of(*found) == wanted ? *found : -1;
  }

 private:
  static constexpr int kMaxProbes = 64;

  struct Key {
    Name name;
    Name descriptor;

    uint32_t hash() const { return name.hash() + 31 * descriptor.hash(); }
    auto rank() const { return std::tuple(hash(), name.hash(), name.text(), descriptor.text()); }
    bool operator<(const Key& other) const { return rank() < other.rank(); }
    bool operator==(const Key& other) const { return hash() == other.hash() && rank() == other.rank(); }
  };

  Key key_of(size_t number) const {
    return {file_.utf8(members_[number].name), file_.utf8(members_[number].descriptor)};
  }

  static uint16_t tag_of(const Key& key, size_t cell_count) { return key.hash() & ~(cell_count - 1); }

  // The cell that holds the key, or the empty one where it belongs, or -1 if neither is near.
  int probe(std::span<const uint16_t> cells, const Key& key) const {
    const size_t mask = cells.size() - 1;
    const uint16_t tag = tag_of(key, cells.size());
    for (int step = 0; step < kMaxProbes; ++step) {
      const size_t cell = (key.hash() + step) & mask;
      const size_t number = cells[cell] ^ tag;
      if (cells[cell] == 0 || (number <= mask && key_of(number - 1) == key)) return static_cast<int>(cell);
    }
    return -1;
  }

  int build_sorted(std::vector<uint16_t>& cells) const {
    cells.resize(members_.size());
    std::iota(cells.begin(), cells.end(), 0);
    std::sort(cells.begin(), cells.end(), [&](uint16_t a, uint16_t b) { return key_of(a) < key_of(b); });
    const auto twin =
        std::adjacent_find(cells.begin(), cells.end(), [&](uint16_t a, uint16_t b) { return key_of(a) == key_of(b); });
    return twin == cells.end() ? -1 : *twin;
  }

  const ClassFile& file_;
  std::span<const Member> members_;
};

}  // namespace ijen
