// Comparing strings and arrays. A character is a uint8_t in Latin-1 and a uint16_t in UTF-16.
#include <algorithm>

#include "compiler/leaves/leaf.h"
#include "compiler/leaves/vectors.h"

namespace ijen::leaves {
namespace {

[[gnu::target("avx2,bmi,bmi2")]] Value equal_bytes(Ref<ByteArray> first, Ref<ByteArray> second) {
  if (!first || !second) return first == second;
  const int32_t length = first->length();
  return length == second->length() && common_prefix(first->data(), second->data(), length) == length;
}

[[gnu::target("avx2,bmi,bmi2")]] Value equal_chars(Ref<CharArray> first, Ref<CharArray> second) {
  if (!first || !second) return first == second;
  const int32_t length = first->length();
  if (length != second->length()) return false;
  // With fewer, the header and the elements do not make up a vector.
  if (length < 2) return length == 0 || first->data()[0] == second->data()[0];
  return common_prefix(view_as<uint16_t>(first).data(), view_as<uint16_t>(second).data(), length) == length;
}

template <class First, class Second>
[[gnu::target("avx2,bmi,bmi2")]] Value compare_text(Ref<ByteArray> first_array, Ref<ByteArray> second_array) {
  if (!first_array || !second_array) return kDeclined;
  const auto first = view_as<First>(first_array);
  const auto second = view_as<Second>(second_array);
  const ptrdiff_t shorter = std::min(first.size(), second.size());
  const ptrdiff_t same = common_prefix(first.data(), second.data(), shorter);
  return same < shorter ? first[same] - second[same] : std::ssize(first) - std::ssize(second);
}

// The index of the first difference. If there is none, the complement of how many elements are left to the caller:
// those that do not fill a long, or for bytes and chars an int.
[[gnu::target("avx2,bmi,bmi2")]] Value mismatch(Ref<> first_base, int64_t first_offset, Value /*unused*/,
                                                Ref<> second_base, int64_t second_offset, Value /*unused*/,
                                                int32_t length, int32_t shift) {
  // A mapped file may have been cut short, and only Unsafe turns that into an error.
  if (length < 0 || shift < 0 || shift > 3 || !first_base || !second_base) return kDeclined;
  const auto* first = reinterpret_cast<const uint8_t*>((uintptr_t{first_base.bits()} << kRefShift) + first_offset);
  const auto* second = reinterpret_cast<const uint8_t*>((uintptr_t{second_base.bits()} << kRefShift) + second_offset);
  const ptrdiff_t size = (ptrdiff_t{length} << shift) & (shift < 2 ? -4 : -8);
  if (size >= 16) {
    const ptrdiff_t same = common_prefix(first, second, size);
    if (same < size) return same >> shift;
  } else {
    for (ptrdiff_t at = 0; at < size; at += 4) {
      const uint32_t difference = load_unaligned<uint32_t>(first + at) ^ load_unaligned<uint32_t>(second + at);
      if (difference != 0) return (at + std::countr_zero(difference) / 8) >> shift;
    }
  }
  return ~(length - (size >> shift));
}

}  // namespace

Rows comparison_rows() {
  constexpr uint8_t kTraits = kOnlyReads | kAvx2;
  static const LeafIntrinsic kRows[] = {
      total(kArrays, "equals", "([B[B)Z", equal_bytes, kTraits),
      total(kArrays, "equals", "([C[C)Z", equal_chars, kTraits),
      // A string's array is never null, and in UTF-16 its length is even.
      total(kLatin1, "equals", "([B[B)Z", equal_bytes, kTraits),
      total(kUtf16, "equals", "([B[B)Z", equal_bytes, kTraits),
      partial(kLatin1, "compareTo", "([B[B)I", compare_text<uint8_t, uint8_t>, kTraits),
      partial(kLatin1, "compareToUTF16", "([B[B)I", compare_text<uint8_t, uint16_t>, kTraits),
      partial(kUtf16, "compareTo", "([B[B)I", compare_text<uint16_t, uint16_t>, kTraits),
      partial(kUtf16, "compareToLatin1", "([B[B)I", compare_text<uint16_t, uint8_t>, kTraits),
      partial("jdk/internal/util/ArraysSupport", "vectorizedMismatch", "(Ljava/lang/Object;JLjava/lang/Object;JII)I",
              mismatch, kTraits),
  };
  return kRows;
}

}  // namespace ijen::leaves
