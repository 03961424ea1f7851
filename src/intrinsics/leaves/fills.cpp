// Arrays.fill. An element is handled as the unsigned integer of its width.
#include <limits>

#include "intrinsics/leaves/leaf.h"
#include "intrinsics/leaves/long_work.h"
#include "intrinsics/leaves/vectors.h"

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

}  // namespace

Rows fill_rows() {
  constexpr uint8_t kTraits = kMayPause | kAvx2;
  static const LeafIntrinsic kRows[] = {
      partial(kArrays, "fill", "([ZZ)V", fill_whole<bool>, kTraits),
      partial(kArrays, "fill", "([ZIIZ)V", fill_range<bool>, kTraits),
      partial(kArrays, "fill", "([BB)V", fill_whole<uint8_t>, kTraits),
      partial(kArrays, "fill", "([BIIB)V", fill_range<uint8_t>, kTraits),
      partial(kArrays, "fill", "([CC)V", fill_whole<uint16_t>, kTraits),
      partial(kArrays, "fill", "([CIIC)V", fill_range<uint16_t>, kTraits),
      partial(kArrays, "fill", "([SS)V", fill_whole<uint16_t>, kTraits),
      partial(kArrays, "fill", "([SIIS)V", fill_range<uint16_t>, kTraits),
      partial(kArrays, "fill", "([II)V", fill_whole<uint32_t>, kTraits),
      partial(kArrays, "fill", "([IIII)V", fill_range<uint32_t>, kTraits),
      partial(kArrays, "fill", "([FF)V", fill_whole<uint32_t>, kTraits),
      partial(kArrays, "fill", "([FIIF)V", fill_range<uint32_t>, kTraits),
      partial(kArrays, "fill", "([JJ)V", fill_whole<uint64_t>, kTraits),
      partial(kArrays, "fill", "([JIIJ)V", fill_range<uint64_t>, kTraits),
      partial(kArrays, "fill", "([DD)V", fill_whole<uint64_t>, kTraits),
      partial(kArrays, "fill", "([DIID)V", fill_range<uint64_t>, kTraits),
      partial(kArrays, "fill", "([Ljava/lang/Object;Ljava/lang/Object;)V", fill_whole<Ref<>>, kTraits),
      partial(kArrays, "fill", "([Ljava/lang/Object;IILjava/lang/Object;)V", fill_range<Ref<>>, kTraits),
  };
  return kRows;
}

}  // namespace ijen::leaves
