// Arrays.fill. An element is handled as the unsigned integer of its width.
#include <limits>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

// Stores overlap, but each starts and ends between elements, so no element is seen in part.
template <class Bits>
[[gnu::target("avx2")]] void fill_elements(Bits* first, ptrdiff_t count, Bits element) {
  const uint64_t pattern = UINT64_MAX / std::numeric_limits<Bits>::max() * element;
  auto* start = reinterpret_cast<uint8_t*>(first);
  auto* end = reinterpret_cast<uint8_t*>(first + count);
  if (end - start >= 32) {
    const __m256i vector = _mm256_set1_epi64x(pattern);
    store256(start, vector);
    // Aligned, because a store across two cache lines costs as much as two.
    uint8_t* at = start + 32 - reinterpret_cast<uintptr_t>(start) % 32;
    for (; end - at > 64; at += 64) {
      store256(at, vector);
      store256(at + 32, vector);
    }
    if (end - at > 32) store256(at, vector);
    store256(end - 32, vector);
  } else if (end - start >= 16) {
    store128(start, _mm_set1_epi64x(pattern));
    store128(end - 16, _mm_set1_epi64x(pattern));
  } else if (end - start >= 8) {
    store_unaligned(start, pattern);
    store_unaligned(end - 8, pattern);
  } else if (end - start >= 4) {
    store_unaligned<uint32_t>(start, pattern);
    store_unaligned<uint32_t>(end - 4, pattern);
  } else if (count > 0) {
    first[0] = first[count / 2] = first[count - 1] = element;
  }
}

template <class Element>
[[gnu::always_inline]] inline void fill_piece(Ref<Array> array, int32_t from, int32_t to, Value value) {
  if constexpr (kIsRef<Element>) {
    StoredRef* first = array.as<ObjectArray>()->data() + from;
    barrier::will_overwrite(first, to - from);
    fill_elements(reinterpret_cast<uint32_t*>(first), to - from, value.ref().bits());
    barrier::wrote_range(first, (to - from) * sizeof(StoredRef));
  } else if constexpr (std::is_same_v<Element, bool>) {
    fill_elements<uint8_t>(array.as<ByteArray>()->data() + from, to - from, value.bits() & 1);
  } else {
    fill_elements(array.as<PrimitiveArray<Element>>()->data() + from, to - from, value.as<Element>());
  }
}

template <class Element>
[[gnu::noinline]] void fill_long(Ref<Array> array, int32_t from, int32_t to, Value value) {
  Ref<> object = kIsRef<Element> ? value.ref() : nullptr;
  auto fill = [&](int32_t first, int32_t count) {
    fill_piece<Element>(array, from + first, from + first + count, kIsRef<Element> ? Value(object) : value);
    return true;
  };
  in_pieces({to - from}, fill, array, object);
}

template <class Element>
Value fill_range(Ref<Array> array, int32_t from, int32_t to, Value value) {
  if (!holds(array, from, int64_t{to} - from)) return kDeclined;
  if (kIsRef<Element> && value.ref() && !value.ref()->klass().is_subtype_of(*array->klass().component))
    return kDeclined;
  if (is_long(to - from)) {
    fill_long<Element>(array, from, to, value);
  } else {
    fill_piece<Element>(array, from, to, value);
  }
  return {};
}

template <class Element>
Value fill_whole(Ref<Array> array, Value value) {
  return array ? fill_range<Element>(array, 0, array->length(), value) : kDeclined;
}

template <class Function>
Leaf filling(Function* function) {
  return with(Feature::Avx2, Leaf(function, kMayDecline | kMayPause));
}

}  // namespace

Leaf fill_booleans_leaf() { return filling(fill_whole<bool>); }
Leaf fill_8_bits_leaf() { return filling(fill_whole<uint8_t>); }
Leaf fill_16_bits_leaf() { return filling(fill_whole<uint16_t>); }
Leaf fill_32_bits_leaf() { return filling(fill_whole<uint32_t>); }
Leaf fill_64_bits_leaf() { return filling(fill_whole<uint64_t>); }
Leaf fill_references_leaf() { return filling(fill_whole<Ref<>>); }

Leaf fill_range_booleans_leaf() { return filling(fill_range<bool>); }
Leaf fill_range_8_bits_leaf() { return filling(fill_range<uint8_t>); }
Leaf fill_range_16_bits_leaf() { return filling(fill_range<uint16_t>); }
Leaf fill_range_32_bits_leaf() { return filling(fill_range<uint32_t>); }
Leaf fill_range_64_bits_leaf() { return filling(fill_range<uint64_t>); }
Leaf fill_range_references_leaf() { return filling(fill_range<Ref<>>); }

}  // namespace ijen::leaves
