// CRC-32, CRC-32C and Adler-32.
//
// A CRC is the remainder of the message as a polynomial, with the highest term in the lowest bit. Sixteen bytes can be
// *folded* onto later ones without changing it, by multiplying them with the remainder of x to the distance between.
#include <algorithm>
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "thread/bus_errors.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

constexpr uint32_t times_power_of_x(uint32_t remainder, int exponent, uint32_t polynomial) {
  while (exponent-- > 0) remainder = remainder >> 1 ^ ((remainder & 1) != 0 ? polynomial : 0);
  return remainder;
}

struct Crc32 {
  static constexpr uint32_t kPolynomial = 0xedb88320;
  // [n][b] is the CRC of byte b and n zeros.
  static constexpr auto kTables = [] {
    std::array<std::array<uint32_t, 256>, 8> tables{};
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (auto& table : tables) table[byte] = crc = times_power_of_x(crc, 8, kPolynomial);
    }
    return tables;
  }();

  static uint32_t add_byte(uint32_t crc, uint8_t byte) { return crc >> 8 ^ kTables[0][(crc ^ byte) & 0xff]; }
  static uint32_t add_long(uint32_t crc, uint64_t bytes) {
    bytes ^= crc;
    crc = 0;
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) crc ^= kTables[7 - i][bytes >> 8 * i & 0xff];
    return crc;
  }
};

struct Crc32c {
  static constexpr uint32_t kPolynomial = 0x82f63b78;

  [[gnu::target("avx2")]] static uint32_t add_byte(uint32_t crc, uint8_t byte) { return _mm_crc32_u8(crc, byte); }
  [[gnu::target("avx2")]] static uint32_t add_long(uint32_t crc, uint64_t bytes) { return _mm_crc32_u64(crc, bytes); }
};

// Adds each block of `bytes` to the one of `later` that is `distance` bytes further on.
template <class Crc, int distance, class V>
[[gnu::always_inline]] inline void fold(V& later, const V& bytes) {
  // With the bits in this order, a product comes out multiplied by x^33. The first half is x^64 above the second.
  constexpr uint32_t kOne = 0x80000000;
  constexpr uint32_t kFirst = times_power_of_x(kOne, 8 * distance + 64 - 33, Crc::kPolynomial);
  constexpr uint32_t kSecond = times_power_of_x(kOne, 8 * distance - 33, Crc::kPolynomial);
  V factors;
  repeat_block(factors, _mm_set_epi64x(kSecond, kFirst));
  add_carryless_product<0x00>(later, bytes, factors);
  add_carryless_product<0x11>(later, bytes, factors);
}

// Gives the next block, with one that lies just before it folded on.
template <class Crc>
[[gnu::always_inline]] inline __m128i fold_onto(Bits<kBlockBytes> next, Bits<kBlockBytes> folded) {
  fold<Crc, kBlockBytes>(next, folded);
  return next;
}

constexpr int kStreams = 8;  // Enough to cover the latency of a multiplication.

// Folds whole strides of a vector for each stream into one block, and moves past them. There is at least one.
template <class Crc, int size>
[[gnu::always_inline]] inline __m128i fold_strides(uint32_t crc, const uint8_t*& start, const uint8_t* end) {
  constexpr int kStride = size * kStreams;
  const uint8_t* at = start;
  Bits<size> streams[kStreams];
#pragma GCC unroll 8
  for (int i = 0; i < kStreams; ++i) load(streams[i], at + size * i);
  add_to_first_block(streams[0], _mm_cvtsi32_si128(crc));
  for (at += kStride; end - at >= kStride; at += kStride) {
#pragma GCC unroll 8
    for (int i = 0; i < kStreams; ++i) {
      Bits<size> next;
      load(next, at + size * i);
      fold<Crc, kStride>(next, streams[i]);
      streams[i] = next;
    }
  }
  start = at;
#pragma GCC unroll 8
  for (int i = 1; i < kStreams; ++i) fold<Crc, size>(streams[i], streams[i - 1]);
  __m128i folded = block_at(streams[kStreams - 1], 0);
#pragma GCC unroll 4
  for (int i = 1; i < size / kBlockBytes; ++i) folded = fold_onto<Crc>(block_at(streams[kStreams - 1], i), folded);
  return folded;
}

template <class Crc>
[[gnu::target("avx2,pclmul,vpclmulqdq")]] __m128i fold_32_wide(uint32_t crc, const uint8_t*& at, const uint8_t* end) {
  return fold_strides<Crc, 32>(crc, at, end);
}

template <class Crc>
[[gnu::target("avx512f,pclmul,vpclmulqdq")]] __m128i fold_64_wide(uint32_t crc, const uint8_t*& at,
                                                                  const uint8_t* end) {
  return fold_strides<Crc, 64>(crc, at, end);
}

// Folds the CRC and at least one block into a block, in the widest way that pays, and moves past what it has taken.
template <class Crc>
[[gnu::target("avx2,pclmul")]] __m128i fold_start(uint32_t crc, const uint8_t*& at, const uint8_t* end) {
  const ptrdiff_t vector_size = (end - at) / (2 * kStreams);
  if (vector_size >= 32 && processor_has(Feature::WideCarrylessMultiply)) {
    const bool is_widest = vector_size >= 64 && processor_has(Feature::Avx512);
    return is_widest ? fold_64_wide<Crc>(crc, at, end) : fold_32_wide<Crc>(crc, at, end);
  }
  if (vector_size >= kBlockBytes) return fold_strides<Crc, kBlockBytes>(crc, at, end);
  const __m128i first = load128(at) ^ _mm_cvtsi32_si128(crc);
  at += kBlockBytes;
  return first;
}

template <class Crc>
[[gnu::target("avx2,pclmul")]] uint32_t add_to_crc(uint32_t crc, const uint8_t* at, size_t size) {
  const uint8_t* end = at + size;
  if (size >= 2 * kBlockBytes) {
    __m128i folded = fold_start<Crc>(crc, at, end);
    for (; end - at >= kBlockBytes; at += kBlockBytes) folded = fold_onto<Crc>(load128(at), folded);
    crc = Crc::add_long(Crc::add_long(0, folded[0]), folded[1]);
  }
  for (; end - at >= 8; at += 8) crc = Crc::add_long(crc, load_unaligned<uint64_t>(at));
  for (; at != end; ++at) crc = Crc::add_byte(crc, *at);
  return crc;
}

// The class CRC32 keeps the complement between calls; CRC32C does not.
uint32_t add_to_crc32(uint32_t crc, const uint8_t* at, size_t size) { return ~add_to_crc<Crc32>(~crc, at, size); }
Value add_byte_to_crc32(uint32_t crc, uint32_t byte) { return ~Crc32::add_byte(~crc, byte); }

// RFC 1950: the sum of the bytes, and the sum of those sums.
[[gnu::target("avx2")]] uint32_t add_to_adler32(uint32_t checksum, const uint8_t* at, size_t size) {
  constexpr uint32_t kModulus = 65521;
  constexpr size_t kLongestRun = 4096;  // Before the second sum could overflow.
  const __m256i weights = _mm256_set_epi8(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22,
                                          23, 24, 25, 26, 27, 28, 29, 30, 31, 32);
  uint32_t first = checksum & 0xffff, second = checksum >> 16;
  while (size >= 32) {
    const size_t run = std::min(size, kLongestRun) / 32 * 32;
    __m256i sums = {}, earlier_sums = {}, weighted = {};
    for (const uint8_t* end = at + run; at != end; at += 32) {
      const __m256i bytes = load256(at);
      earlier_sums = _mm256_add_epi32(earlier_sums, sums);
      sums = _mm256_add_epi32(sums, _mm256_sad_epu8(bytes, __m256i{}));
      weighted =
          _mm256_add_epi32(weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, weights), _mm256_set1_epi16(1)));
    }
    second = (second + first * run + 32 * sum_of_ints(earlier_sums) + sum_of_ints(weighted)) % kModulus;
    first = (first + sum_of_ints(sums)) % kModulus;
    size -= run;
  }
  for (const uint8_t byte : std::span(at, size)) {
    first += byte;
    second += first;
  }
  return second % kModulus << 16 | first % kModulus;
}

using AddBytes = uint32_t(uint32_t checksum, const uint8_t* at, size_t size);
// What the last argument is.
enum class Extent : uint8_t { Size, End };

template <AddBytes* add, Extent extent>
Value sum_array(uint32_t checksum, Ref<ByteArray> bytes, int32_t start, int32_t limit) {
  const int64_t size = extent == Extent::Size ? limit : int64_t{limit} - start;
  if (!holds(bytes, start, size)) return kDeclined;
  auto add_piece = [&](int64_t first, int64_t count) {
    checksum = add(checksum, bytes->data() + start + first, count);
    return true;
  };
  in_pieces({size}, add_piece, bytes);
  return checksum;
}

template <AddBytes* add, Extent extent>
Value sum_memory(uint32_t checksum, const uint8_t* address, Value /*unused*/, int32_t start, int32_t limit) {
  const int64_t size = extent == Extent::Size ? limit : int64_t{limit} - start;
  if (address == nullptr || size < 0) return kDeclined;
  // After a fault, the method's ordinary entry meets it again and throws.
  bool is_done = true;
  in_pieces({size}, [&](int64_t first, int64_t count) {
    is_done = runs_without_bus_error([&] { checksum = add(checksum, address + start + first, count); });
    return is_done;
  });
  return is_done ? Value(checksum) : kDeclined;
}

constexpr uint8_t kSumsBytes = kMayDecline | kOnlyReads | kMayPause;

}  // namespace

Leaf crc32_of_byte_leaf() { return {add_byte_to_crc32, kOnlyReads}; }
Leaf crc32_of_array_leaf() {
  return with(Feature::CarrylessMultiply, {sum_array<add_to_crc32, Extent::Size>, kSumsBytes});
}
Leaf crc32_of_memory_leaf() {
  return with(Feature::CarrylessMultiply, {sum_memory<add_to_crc32, Extent::Size>, kSumsBytes});
}
Leaf crc32c_of_array_leaf() {
  return with(Feature::CarrylessMultiply, {sum_array<add_to_crc<Crc32c>, Extent::End>, kSumsBytes});
}
Leaf crc32c_of_memory_leaf() {
  return with(Feature::CarrylessMultiply, {sum_memory<add_to_crc<Crc32c>, Extent::End>, kSumsBytes});
}
Leaf adler32_of_array_leaf() { return with(Feature::Avx2, {sum_array<add_to_adler32, Extent::Size>, kSumsBytes}); }
Leaf adler32_of_memory_leaf() { return with(Feature::Avx2, {sum_memory<add_to_adler32, Extent::Size>, kSumsBytes}); }

}  // namespace ijen::leaves
