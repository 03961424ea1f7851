// Vectors in memory, and the scan behind comparisons and searches.
#pragma once

#include <immintrin.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace ijen::leaves {

template <class Element, int size>
struct VectorOf {
  using Type [[gnu::vector_size(size)]] = Element;
};
// `size` is in bytes.
template <class Element, int size>
using Vector = typename VectorOf<Element, size>::Type;

template <class Element, int size>
[[gnu::target("avx2")]] inline Vector<Element, size> load_vector(const void* address) {
  Vector<Element, size> vector;
  __builtin_memcpy(&vector, address, size);
  return vector;
}

inline __m128i load32(const void* address) { return _mm_loadu_si32(address); }
inline __m128i load64(const void* address) { return _mm_loadl_epi64(static_cast<const __m128i*>(address)); }
inline __m128i load128(const void* address) { return _mm_loadu_si128(static_cast<const __m128i*>(address)); }
inline void store32(void* address, __m128i bits) { _mm_storeu_si32(address, bits); }
inline void store64(void* address, __m128i bits) { _mm_storel_epi64(static_cast<__m128i*>(address), bits); }
inline void store128(void* address, __m128i bits) { _mm_storeu_si128(static_cast<__m128i*>(address), bits); }
[[gnu::target("avx2")]] inline __m256i load256(const void* address) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(address));
}
[[gnu::target("avx2")]] inline void store256(void* address, __m256i bits) {
  _mm256_storeu_si256(static_cast<__m256i*>(address), bits);
}

[[gnu::target("avx2")]] inline __m128i reverse_bytes(__m128i bytes) {
  return _mm_shuffle_epi8(bytes, _mm_set_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
}
[[gnu::target("avx2")]] inline __m128i reverse_bytes_of_ints(__m128i ints) {
  return _mm_shuffle_epi8(ints, _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3));
}

[[gnu::target("avx2")]] inline uint32_t sum_of_ints(__m256i ints) {
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
  sum = _mm_add_epi32(sum, _mm_unpackhi_epi64(sum, sum));
  return _mm_cvtsi128_si32(_mm_add_epi32(sum, _mm_srli_epi64(sum, 32)));
}

// A bit for each byte of the result of a comparison.
template <class Comparison>
[[gnu::target("avx2")]] inline uint32_t byte_mask(Comparison lanes) {
  if constexpr (sizeof lanes == 32) {
    return _mm256_movemask_epi8(reinterpret_cast<__m256i>(lanes));
  } else {
    return _mm_movemask_epi8(reinterpret_cast<__m128i>(lanes));
  }
}

// A Test says which elements pass it: test.mask<size>(i) is the byte_mask() of the `size` bytes from element i.

// The mask of the elements from `start` to `end`, which take at most 32 bytes. Most strings are that short, and their
// lengths are hard to predict, so it has no branch.
//
// It reads the 16 bytes before `end` even if the array has fewer, which is safe in a byte[] because of its header.
template <class Element, class Test>
[[gnu::target("avx2,bmi,bmi2"), gnu::always_inline]] inline uint64_t short_mask(Test test, ptrdiff_t start,
                                                                                ptrdiff_t end) {
  constexpr int kWidth = sizeof(Element);
  const ptrdiff_t last = end - 16 / kWidth, first = std::min(start, last);
  const uint64_t mask = test.template mask<16>(first) | uint64_t{test.template mask<16>(last)}
                                                            << (last - first) * kWidth;
  return mask >> (start - first) * kWidth;
}

// The index of the first of `count` elements that passes, or `count`.
template <class Element, class Test>
[[gnu::target("avx2,bmi,bmi2"), gnu::always_inline]] inline ptrdiff_t first_passing(Test test, ptrdiff_t count) {
  constexpr int kWidth = sizeof(Element), kLanes = 32 / kWidth;
  ptrdiff_t at = 0;
  for (; count - at > kLanes; at += kLanes) {
    if (const uint32_t mask = test.template mask<32>(at)) return at + _tzcnt_u32(mask) / kWidth;
  }
  return at + _tzcnt_u64(short_mask<Element>(test, at, count) | uint64_t{1} << (count - at) * kWidth) / kWidth;
}

// Gives `size` bytes of `Element`s, from as many `Stored`s.
template <class Element, int size, class Stored>
[[gnu::target("avx2")]] inline Vector<Element, size> load_as(const Stored* address) {
  if constexpr (sizeof(Element) == sizeof(Stored)) {
    return load_vector<Element, size>(address);
  } else if constexpr (size == 32) {
    return reinterpret_cast<Vector<Element, size>>(_mm256_cvtepu8_epi16(load128(address)));
  } else {
    return reinterpret_cast<Vector<Element, size>>(_mm_cvtepu8_epi16(load64(address)));
  }
}

template <class Wide, class Narrow>
struct Differs {
  const Wide* first;
  const Narrow* second;

  template <int size>
  [[gnu::target("avx2")]] uint32_t mask(ptrdiff_t at) const {
    constexpr uint32_t kAll = UINT32_MAX >> (32 - size);
    return byte_mask(load_as<Wide, size>(first + at) == load_as<Wide, size>(second + at)) ^ kAll;
  }
};

// How many characters are the same. It reads what short_mask() does.
template <class First, class Second>
[[gnu::target("avx2,bmi,bmi2"), gnu::always_inline]] inline ptrdiff_t common_prefix(const First* first,
                                                                                    const Second* second,
                                                                                    ptrdiff_t count) {
  if constexpr (sizeof(First) >= sizeof(Second)) {
    return first_passing<First>(Differs<First, Second>{first, second}, count);
  } else {
    return first_passing<Second>(Differs<Second, First>{second, first}, count);
  }
}

}  // namespace ijen::leaves
