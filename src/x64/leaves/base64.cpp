// Base64 (RFC 4648), in whole groups of three bytes and four digits.
#include <array>
#include <string_view>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

using Alphabet = std::array<uint8_t, 64>;
// The value of each ASCII character, or a negative number if it is no digit.
using DigitValues = std::array<int8_t, 128>;

constexpr Alphabet alphabet_with(char last_but_one, char last) {
  Alphabet digits{};
  std::ranges::copy(std::string_view("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"), digits.begin());
  digits[62] = last_but_one;
  digits[63] = last;
  return digits;
}

constexpr DigitValues values_of(const Alphabet& digits) {
  DigitValues values{};
  values.fill(-1);
  for (size_t value = 0; value < digits.size(); ++value) values[digits[value]] = static_cast<int8_t>(value);
  return values;
}

// The second of each is for URLs.
constexpr Alphabet kAlphabets[] = {alphabet_with('+', '/'), alphabet_with('-', '_')};
constexpr DigitValues kDigitValues[] = {values_of(kAlphabets[0]), values_of(kAlphabets[1])};

template <class Pick>
constexpr std::array<uint8_t, 64> byte_order(Pick pick) {
  std::array<uint8_t, 64> order{};
  for (int lane = 0; lane < 64; ++lane) order[lane] = pick(lane);
  return order;
}

// A group is 24 bits with the first byte highest. These two move groups into and out of ints.
constexpr auto kGroupsAsInts = byte_order([](int lane) { return lane / 4 * 3 + std::max(2 - lane % 4, 0); });
constexpr auto kIntsAsGroups = byte_order([](int lane) { return lane / 3 * 4 + 2 - lane % 3; });
constexpr __mmask64 kBytesOf16Groups = (uint64_t{1} << 48) - 1, kAllBytes = UINT64_MAX;

// Encodes 16 groups at a time, and gives how many that were.
[[gnu::target("avx512vbmi")]] int64_t encode_64_wide(const uint8_t* source, int64_t groups, uint8_t* target,
                                                     bool for_url) {
  const __m512i alphabet = _mm512_loadu_si512(kAlphabets[for_url].data());
  const __m512i order = _mm512_loadu_si512(kGroupsAsInts.data());
  // Where each digit's six bits begin, in a long that has two groups.
  const __m512i places = _mm512_set1_epi64(0x2026'2c32'0006'0c12);
  int64_t done = 0;
  for (; groups - done >= 16; done += 16) {
    const __m512i ints =
        _mm512_maskz_permutexvar_epi8(kAllBytes, order, _mm512_maskz_loadu_epi8(kBytesOf16Groups, source + 3 * done));
    const __m512i values = _mm512_maskz_multishift_epi64_epi8(kAllBytes, places, ints);
    _mm512_storeu_si512(target + 4 * done, _mm512_maskz_permutexvar_epi8(kAllBytes, values, alphabet));
  }
  return done;
}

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
  if (processor_has(Feature::BytePermutes)) {
    const int64_t done = encode_64_wide(source, size / 3, target, for_url);
    source += 3 * done;
    size -= 3 * done;
    target += 4 * done;
  }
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

// Digits to be decoded. Each way of doing so goes on from `done` groups, until it meets something that is no digit.
struct Decoding {
  const uint8_t* source;
  uint8_t* target;
  int32_t groups;
  bool for_url;
};

// Multiplying neighbours by these, and adding them, joins first the digits and then their pairs.
constexpr int32_t kDigitWeights = 0x0140'0140, kPairWeights = 0x0001'1000;

[[gnu::target("avx512vbmi")]] int32_t decode_64_wide(Decoding work) {
  const __m512i low_values = _mm512_loadu_si512(kDigitValues[work.for_url].data());
  const __m512i high_values = _mm512_loadu_si512(kDigitValues[work.for_url].data() + 64);
  const __m512i order = _mm512_loadu_si512(kIntsAsGroups.data());
  int32_t done = 0;
  for (; work.groups - done >= 16; done += 16) {
    const __m512i digits = _mm512_loadu_si512(work.source + 4 * done);
    const __m512i values = _mm512_permutex2var_epi8(low_values, digits, high_values);
    if (_mm512_movepi8_mask(digits | values) != 0) break;
    const __m512i pairs = _mm512_maddubs_epi16(values, _mm512_set1_epi32(kDigitWeights));
    const __m512i ints = _mm512_madd_epi16(pairs, _mm512_set1_epi32(kPairWeights));
    _mm512_mask_storeu_epi8(work.target + 3 * done, kBytesOf16Groups,
                            _mm512_maskz_permutexvar_epi8(kAllBytes, order, ints));
  }
  return done;
}

[[gnu::target("avx2")]] int32_t decode_32_wide(Decoding work, int32_t done) {
  using Chars = Vector<int8_t, 32>;
  const auto last_but_one = static_cast<int8_t>(kAlphabets[work.for_url][62]);
  const auto last = static_cast<int8_t>(kAlphabets[work.for_url][63]);
  const __m256i order = _mm256_broadcastsi128_si256(load128(kIntsAsGroups.data()));
  for (; work.groups - done >= 8; done += 8) {
    const Chars digits = load_vector<int8_t, 32>(work.source + 4 * done);
    const Chars is_capital = (digits >= 'A') & (digits <= 'Z'), is_small = (digits >= 'a') & (digits <= 'z');
    const Chars is_number = (digits >= '0') & (digits <= '9'), is_62 = digits == last_but_one, is_63 = digits == last;
    if (byte_mask(is_capital | is_small | is_number | is_62 | is_63) != UINT32_MAX) break;
    const Chars values = (is_capital & (digits - 'A')) | (is_small & (digits - ('a' - 26))) |
                         (is_number & (digits - ('0' - 52))) | (is_62 & 62) | (is_63 & 63);
    const __m256i pairs = _mm256_maddubs_epi16(reinterpret_cast<__m256i>(values), _mm256_set1_epi32(kDigitWeights));
    const __m256i halves = _mm256_shuffle_epi8(_mm256_madd_epi16(pairs, _mm256_set1_epi32(kPairWeights)), order);
    const __m256i bytes = _mm256_permutevar8x32_epi32(halves, _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0));
    store128(work.target + 3 * done, _mm256_castsi256_si128(bytes));
    store64(work.target + 3 * done + 16, _mm256_extracti128_si256(bytes, 1));
  }
  return done;
}

int32_t decode_singly(Decoding work, int32_t done) {
  const DigitValues& values = kDigitValues[work.for_url];
  for (; done < work.groups; ++done) {
    int32_t bits = 0;
    for (const uint8_t digit : std::span(work.source + 4 * done, 4)) {
      if (digit >= values.size() || values[digit] < 0) return done;
      bits = bits << 6 | values[digit];
    }
    for (int i = 0; i < 3; ++i) work.target[3 * done + i] = bits >> (16 - 8 * i);
  }
  return done;
}

// Gives how many bytes it has written. The caller takes any number of whole groups, and goes on after them.
Value decode_base64(Ref<> /*decoder*/, Ref<ByteArray> in, int32_t start, int32_t end, Ref<ByteArray> out,
                    int32_t out_start, int32_t for_url) {
  if (!holds(in, start, int64_t{end} - start) || !holds(out, out_start, 0) || in == out) return kDeclined;
  const int32_t groups = std::min({(end - start) / 4, (out->length() - out_start) / 3, kPieceLength});
  const Decoding work{in->data() + start, out->data() + out_start, groups, for_url != 0};
  const int32_t done = processor_has(Feature::BytePermutes) ? decode_64_wide(work) : 0;
  return 3 * decode_singly(work, decode_32_wide(work, done));
}

}  // namespace

Leaf encode_base64_leaf() { return with(Feature::Avx2, {encode_base64, kMayDecline | kMayPause}); }
Leaf decode_base64_leaf() { return with(Feature::Avx2, {decode_base64, kMayDecline}); }

}  // namespace ijen::leaves
