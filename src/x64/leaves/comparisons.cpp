// Comparing strings and arrays. A character is a uint8_t in Latin-1 and a uint16_t in UTF-16.
#include <algorithm>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

template <class First, class Second>
[[gnu::target("avx2,bmi,bmi2")]] ptrdiff_t prefix_of_piece(const First* first, const Second* second, ptrdiff_t count) {
  return common_prefix(first, second, count);
}

// As common_prefix(), for what lies at those offsets in two objects.
template <class First, class Second>
ptrdiff_t long_prefix(Ref<>& first, ptrdiff_t first_offset, Ref<>& second, ptrdiff_t second_offset, ptrdiff_t count) {
  ptrdiff_t same = 0;
  auto compare = [&](ptrdiff_t start, ptrdiff_t length) {
    same += prefix_of_piece(first->address_at<First>(first_offset) + start,
                            second->address_at<Second>(second_offset) + start, length);
    return same == start + length;
  };
  in_pieces({count}, compare, first, second);
  return same;
}

[[gnu::noinline]] ptrdiff_t long_mismatch(Ref<> first, int64_t first_offset, Ref<> second, int64_t second_offset,
                                          ptrdiff_t size) {
  return long_prefix<uint8_t, uint8_t>(first, first_offset, second, second_offset, size);
}

[[gnu::noinline]] Value have_equal_bytes(Ref<> first, Ref<> second, ptrdiff_t offset, ptrdiff_t size) {
  return long_mismatch(first, offset, second, offset, size) == size;
}

[[gnu::target("avx2,bmi,bmi2")]] Value equal_bytes(Ref<ByteArray> first, Ref<ByteArray> second) {
  if (!first || !second) return first == second;
  const int32_t length = first->length();
  if (length != second->length()) return false;
  if (is_long(length)) return have_equal_bytes(first, second, Array::data_offset(BasicType::Byte), length);
  return common_prefix(first->data(), second->data(), length) == length;
}

[[gnu::target("avx2,bmi,bmi2")]] Value equal_chars(Ref<CharArray> first, Ref<CharArray> second) {
  if (!first || !second) return first == second;
  const int32_t length = first->length();
  if (length != second->length()) return false;
  if (is_long(length)) return have_equal_bytes(first, second, Array::data_offset(BasicType::Char), int64_t{2} * length);
  // With fewer, the header and the elements do not make up a vector.
  if (length < 2) return length == 0 || first->data()[0] == second->data()[0];
  return common_prefix(view_as<uint16_t>(first).data(), view_as<uint16_t>(second).data(), length) == length;
}

// Of texts whose first `same` characters are equal, and no more.
template <class First, class Second>
[[gnu::always_inline]] inline Value order_of(std::span<First> first, std::span<Second> second, size_t same) {
  if (same < std::min(first.size(), second.size())) return first[same] - second[same];
  return std::ssize(first) - std::ssize(second);
}

template <class First, class Second>
[[gnu::noinline]] Value compare_long_text(Ref<> first, Ref<> second, ptrdiff_t shorter) {
  constexpr int kOffset = Array::data_offset(BasicType::Byte);
  const ptrdiff_t same = long_prefix<First, Second>(first, kOffset, second, kOffset, shorter);
  return order_of(view_as<First>(first.as<ByteArray>()), view_as<Second>(second.as<ByteArray>()), same);
}

template <class First, class Second>
[[gnu::target("avx2,bmi,bmi2")]] Value compare_text(Ref<ByteArray> first_array, Ref<ByteArray> second_array) {
  if (!first_array || !second_array) return kDeclined;
  const auto first = view_as<First>(first_array);
  const auto second = view_as<Second>(second_array);
  const ptrdiff_t shorter = std::min(first.size(), second.size());
  if (is_long(shorter)) return compare_long_text<First, Second>(first_array, second_array, shorter);
  return order_of(first, second, common_prefix(first.data(), second.data(), shorter));
}

// The index of the first difference. If there is none, the complement of how many elements are left to the caller:
// those that do not fill a long, or for bytes and chars an int.
[[gnu::target("avx2,bmi,bmi2")]] Value mismatch(Ref<> first_base, int64_t first_offset, Value /*unused*/,
                                                Ref<> second_base, int64_t second_offset, Value /*unused*/,
                                                int32_t length, int32_t shift) {
  // A mapped file may have been cut short, and only Unsafe turns that into an error.
  if (length < 0 || shift < 0 || shift > 3 || !first_base || !second_base) return kDeclined;
  const auto* first = first_base->address_at<const uint8_t>(first_offset);
  const auto* second = second_base->address_at<const uint8_t>(second_offset);
  const ptrdiff_t size = (ptrdiff_t{length} << shift) & (shift < 2 ? -4 : -8);
  if (size >= 16) {
    const ptrdiff_t same = is_long(size) ? long_mismatch(first_base, first_offset, second_base, second_offset, size)
                                         : common_prefix(first, second, size);
    if (same < size) return same >> shift;
  } else {
    for (ptrdiff_t at = 0; at < size; at += 4) {
      const uint32_t difference = load_unaligned<uint32_t>(first + at) ^ load_unaligned<uint32_t>(second + at);
      if (difference != 0) return (at + std::countr_zero(difference) / 8) >> shift;
    }
  }
  return ~(length - (size >> shift));
}

template <class Function>
Leaf comparing(Function* function, uint8_t more_traits = 0) {
  return with(Feature::Avx2, Leaf(function, kOnlyReads | kMayPause | more_traits));
}

}  // namespace

// These serve strings too. A string's array is never null, and in UTF-16 its length is even.
Leaf equal_bytes_leaf() { return comparing(equal_bytes); }
Leaf equal_chars_leaf() { return comparing(equal_chars); }

Leaf compare_latin1_leaf() { return comparing(compare_text<uint8_t, uint8_t>, kMayDecline); }
Leaf compare_latin1_to_utf16_leaf() { return comparing(compare_text<uint8_t, uint16_t>, kMayDecline); }
Leaf compare_utf16_leaf() { return comparing(compare_text<uint16_t, uint16_t>, kMayDecline); }
Leaf compare_utf16_to_latin1_leaf() { return comparing(compare_text<uint16_t, uint8_t>, kMayDecline); }
Leaf mismatch_leaf() { return comparing(mismatch, kMayDecline); }

}  // namespace ijen::leaves
