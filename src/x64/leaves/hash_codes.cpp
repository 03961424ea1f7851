// The hash of strings and arrays: h = 31h + element. Each of eight lanes takes every eighth element.
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

using EightInts = Vector<uint32_t, 32>;

constexpr int kLongestShortText = 32;  // In bytes.

constexpr auto kPowersOf31 = [] {
  std::array<uint32_t, 33> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 31 * powers[i - 1];
  return powers;
}();

template <class Element>
[[gnu::target("avx2")]] EightInts load_eight(const Element* at) {
  if constexpr (std::is_same_v<Element, uint8_t>) {
    return reinterpret_cast<EightInts>(_mm256_cvtepu8_epi32(load64(at)));
  } else if constexpr (std::is_same_v<Element, int8_t>) {
    return reinterpret_cast<EightInts>(_mm256_cvtepi8_epi32(load64(at)));
  } else if constexpr (std::is_same_v<Element, char16_t>) {
    return reinterpret_cast<EightInts>(_mm256_cvtepu16_epi32(load128(at)));
  } else if constexpr (std::is_same_v<Element, int16_t>) {
    return reinterpret_cast<EightInts>(_mm256_cvtepi16_epi32(load128(at)));
  } else {
    return load_vector<uint32_t, 32>(at);
  }
}

// `lanes` stands for the elements before `rest`, whose size is a multiple of eight.
template <class Element>
[[gnu::target("avx2"), gnu::always_inline]] inline uint32_t finish_hash(EightInts lanes, std::span<Element> rest) {
  const Element* at = rest.data();
  const Element* end = at + rest.size();
  if (end - at >= 64) {
    // A multiplication takes ten cycles, so four go on at once.
    EightInts first = {}, second = {}, third = {};
    for (; end - at >= 32; at += 32) {
      first = first * kPowersOf31[32] + load_eight(at);
      second = second * kPowersOf31[32] + load_eight(at + 8);
      third = third * kPowersOf31[32] + load_eight(at + 16);
      lanes = lanes * kPowersOf31[32] + load_eight(at + 24);
    }
    lanes += first * kPowersOf31[24] + second * kPowersOf31[16] + third * kPowersOf31[8];
  }
  for (; at != end; at += 8) lanes = lanes * kPowersOf31[8] + load_eight(at);
  lanes *= EightInts{kPowersOf31[7], kPowersOf31[6], kPowersOf31[5], kPowersOf31[4],
                     kPowersOf31[3], kPowersOf31[2], kPowersOf31[1], kPowersOf31[0]};
  return sum_of_ints(reinterpret_cast<__m256i>(lanes));
}

// Goes on from the hash of the elements before them.
template <class Element>
[[gnu::target("avx2"), gnu::always_inline]] inline uint32_t extend_hash(uint32_t hash, std::span<Element> elements) {
  const size_t odd = elements.size() % 8;
  for (const Element element : elements.first(odd)) hash = hash * 31 + element;
  if (odd == elements.size()) return hash;
  return finish_hash(EightInts{0, 0, 0, 0, 0, 0, 0, hash}, elements.subspan(odd));
}

template <class Element>
[[gnu::target("avx2")]] uint32_t hash_piece(uint32_t hash, std::span<Element> elements) {
  return extend_hash(hash, elements);
}

template <class Element, class Stored>
[[gnu::noinline]] Value hash_long(uint32_t hash, Ref<PrimitiveArray<Stored>> array, int32_t start, int64_t length) {
  auto extend = [&](size_t first, size_t count) {
    hash = hash_piece(hash, view_as<Element>(array).subspan(start + first, count));
    return true;
  };
  in_pieces({length}, extend, array);
  return hash;
}

// A string keeps its hash, so one that needs it has most often just been written. A vector that is loaded from several
// recent stores waits until they reach the cache. A load of one character does not.
template <class Char>
uint32_t hash_short_text(std::span<Char> text) {
  // The header ends with so many zeros, which make the count a whole number of groups and do not change the hash.
  constexpr int kGroup = sizeof(int32_t) / sizeof(Char);
  const Char* last = text.data() + text.size() - 1;
  uint32_t hash = 0;
#pragma GCC unroll 8
  for (int group = 0; group < kLongestShortText / static_cast<int>(sizeof(Char)); group += kGroup) {
    if (group >= std::ssize(text)) break;
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (int from_end = group; from_end < group + kGroup; ++from_end) sum += last[-from_end] * kPowersOf31[from_end];
    hash += sum;
  }
  return hash;
}

template <class Char>
[[gnu::target("avx2")]] Value hash_text(Ref<ByteArray> array) {
  if (!array) [[unlikely]]
    return kDeclined;
  const std::span<Char> text = view_as<Char>(array);
  if (text.size_bytes() <= kLongestShortText) [[likely]]
    return hash_short_text(text);
  if (is_long(std::ssize(text))) return hash_long<Char>(0, array, 0, std::ssize(text));
  // Leading zeros do not change the hash, so the odd characters are read with the end of the header, which is cleared.
  const auto odd = static_cast<int32_t>(text.size() % 8);
  const auto is_text = reinterpret_cast<EightInts>(Vector<int32_t, 32>{7, 6, 5, 4, 3, 2, 1, 0} < odd);
  return finish_hash(load_eight(text.data() + odd - 8) & is_text, text.subspan(odd));
}

template <class Element>
[[gnu::target("avx2")]] Value hash_array(Ref<PrimitiveArray<Element>> array) {
  if (!array) return 0;
  if (is_long(array->length())) return hash_long<Element>(1, array, 0, array->length());
  return extend_hash(1, array->elements());
}

// Declines unless the array's elements are of the type `stored`, which is as wide as `Stored`.
template <class Element, BasicType stored, class Stored = Element>
[[gnu::target("avx2")]] Value hash_range_of(Ref<Array> any, int32_t start, int32_t count, uint32_t hash) {
  if (&any->klass() != &primitive_array_class(stored)) return kDeclined;
  const auto array = any.as<PrimitiveArray<Stored>>();
  if (!holds_as<Element>(array, start, count)) return kDeclined;
  if (is_long(count)) return hash_long<Element>(hash, array, start, count);
  return extend_hash(hash, view_as<Element>(array).subspan(start, count));
}

// `type` is a code of newarray. That of boolean stands for unsigned bytes, and chars may be kept in a byte[].
Value hash_range(Ref<Array> array, int32_t start, int32_t count, uint32_t hash, int32_t type) {
  using enum BasicType;
  if (!array) return kDeclined;
  switch (static_cast<BasicType>(type)) {
    case Boolean: return hash_range_of<uint8_t, Byte>(array, start, count, hash);
    case Byte: return hash_range_of<int8_t, Byte>(array, start, count, hash);
    case Short: return hash_range_of<int16_t, Short>(array, start, count, hash);
    case Int: return hash_range_of<int32_t, Int>(array, start, count, hash);
    case Char:
      if (array->klass().element_type == Byte) return hash_range_of<char16_t, Byte, uint8_t>(array, start, count, hash);
      return hash_range_of<char16_t, Char>(array, start, count, hash);
    default: return kDeclined;
  }
}

template <class Function>
Leaf hashing(Function* function, uint8_t more_traits = 0) {
  return with(Feature::Avx2, Leaf(function, kOnlyReads | kMayPause | more_traits));
}

}  // namespace

Leaf hash_latin1_leaf() { return hashing(hash_text<uint8_t>, kMayDecline); }
Leaf hash_utf16_leaf() { return hashing(hash_text<char16_t>, kMayDecline); }
Leaf hash_range_leaf() { return hashing(hash_range, kMayDecline); }
Leaf hash_bytes_leaf() { return hashing(hash_array<int8_t>); }
Leaf hash_chars_leaf() { return hashing(hash_array<char16_t>); }
Leaf hash_ints_leaf() { return hashing(hash_array<int32_t>); }

}  // namespace ijen::leaves
