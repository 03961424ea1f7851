// Base64 encoding (RFC 4648) of whole groups of three bytes.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

// The digits of the first twelve bytes.
[[gnu::target("avx2")]] __m128i base64_digits(__m128i bytes, bool for_url) {
  using Ints = Vector<uint32_t, 16>;
  using Chars = Vector<int8_t, 16>;
  const auto groups = reinterpret_cast<Ints>(
      _mm_shuffle_epi8(bytes, _mm_setr_epi8(2, 1, 0, -1, 5, 4, 3, -1, 8, 7, 6, -1, 11, 10, 9, -1)));
  const auto values = reinterpret_cast<Chars>(groups >> 18 | (groups >> 4 & 0x3f00) | (groups << 10 & 0x3f0000) |
                                              (groups << 24 & 0x3f000000));
  // Capitals are in range 0, small letters in 1, and each later value in one of its own. A comparison gives -1.
  const Chars ranges = ((values - 51) & (values > 51)) - (values > 25);
  constexpr char kDigit = '0' - 52;
  const __m128i offsets = _mm_setr_epi8('A', 'a' - 26, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit, kDigit,
                                        kDigit, kDigit, (for_url ? '-' : '+') - 62, (for_url ? '_' : '/') - 63, 0, 0);
  return _mm_add_epi8(reinterpret_cast<__m128i>(values), _mm_shuffle_epi8(offsets, reinterpret_cast<__m128i>(ranges)));
}

[[gnu::target("avx2")]] void encode_groups(const uint8_t* source, int64_t size, uint8_t* target, bool for_url) {
  // Each load ends with the last byte that is wanted, so what else it reads is in the array or its header.
  for (; size >= 12; size -= 12, source += 12, target += 16) {
    store128(target, base64_digits(_mm_srli_si128(load128(source - 4), 4), for_url));
  }
  for (; size > 0; size -= 3, source += 3, target += 4) {
    store_unaligned(target, _mm_cvtsi128_si32(base64_digits(_mm_srli_si128(load32(source - 1), 1), for_url)));
  }
}

Value encode_base64(Ref<> /*encoder*/, Ref<ByteArray> in, int32_t start, int32_t end, Ref<ByteArray> out,
                    int32_t out_start, int32_t for_url) {
  const int64_t size = int64_t{end} - start;
  if (!holds(in, start, size) || size % 3 != 0 || !holds(out, out_start, size / 3 * 4) || in == out) return kDeclined;
  auto encode = [&](int64_t first_group, int64_t groups) {
    encode_groups(in->data() + start + 3 * first_group, 3 * groups, out->data() + out_start + 4 * first_group,
                  for_url != 0);
    return true;
  };
  in_pieces({size / 3}, encode, in, out);
  return {};
}

}  // namespace

Leaf encode_base64_leaf() { return with(Feature::Avx2, {encode_base64, kMayDecline | kMayPause}); }

}  // namespace ijen::leaves
