// Turns a constant array of rows into columns and hash tables, while the VM is compiled.
//
// The results hold no pointers. So they lie in read-only pages of libjvm.so, and cost nothing until they are used.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace ijen::known {

// One member of each row.
template <const auto& rows, auto member>
inline constexpr auto kColumn = [] {
  std::array<std::remove_cvref_t<decltype(rows[0].*member)>, std::size(rows)> column{};
  for (size_t i = 0; i < column.size(); ++i) column[i] = rows[i].*member;
  return column;
}();

// Texts that lie end to end.
template <size_t count, size_t total_size>
struct PackedTexts {
  uint32_t starts[count + 1];
  char letters[total_size];

  std::string_view operator[](size_t i) const { return {letters + starts[i], starts[i + 1] - starts[i]}; }
};

constexpr size_t total_size_of(const auto& rows, auto member) {
  size_t size = 0;
  for (const auto& row : rows) size += (row.*member).size();
  return size;
}

// The same as kColumn, for a member that is a string_view.
template <const auto& rows, auto member>
inline constexpr auto kTextColumn = [] {
  PackedTexts<std::size(rows), total_size_of(rows, member)> column{};
  uint32_t end = 0;
  for (size_t i = 0; i < std::size(rows); ++i) {
    for (const char letter : rows[i].*member) column.letters[end++] = letter;
    column.starts[i + 1] = end;
  }
  return column;
}();

// FNV-1a, since the compiler cannot compute the hash that a Name has.
constexpr uint32_t hash_of(std::string_view text, uint32_t seed = 0) {
  constexpr uint32_t kBasis = 0x811c'9dc5, kPrime = 0x0100'0193;
  uint32_t hash = kBasis + seed;
  for (const char letter : text) hash = (hash ^ static_cast<uint8_t>(letter)) * kPrime;
  return hash;
}

// The numbers of the rows in a hash table with linear probing, at most half full. Row 0 stands for no row.
template <size_t row_count>
class RowIndex {
 public:
  constexpr RowIndex(const auto& rows, auto hash_of_row) {
    for (size_t number = 1; number < row_count; ++number) {
      size_t at = hash_of_row(rows[number]) % kSize;
      while (numbers_[at] != 0) at = (at + 1) % kSize;
      numbers_[at] = static_cast<uint16_t>(number);
    }
  }

  uint16_t find(uint32_t hash, auto is_wanted) const {
    size_t at = hash % kSize;
    while (numbers_[at] != 0 && !is_wanted(numbers_[at])) at = (at + 1) % kSize;
    return numbers_[at];
  }

 private:
  static constexpr size_t kSize = std::bit_ceil(2 * row_count);

  uint16_t numbers_[kSize] = {};
};

}  // namespace ijen::known
