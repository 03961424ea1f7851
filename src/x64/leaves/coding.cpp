// Moving text between Latin-1, ASCII and UTF-16. UTF-16 is `Stored` in a char[] or a byte[].
//
// A range that is no multiple of the vector ends with a step that overlaps the one before.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

struct IsNegative {
  const uint8_t* bytes;

  template <int size>
  [[gnu::target("avx2")]] uint32_t mask(ptrdiff_t at) const {
    return byte_mask(load_vector<uint8_t, size>(bytes + at));
  }
};

Value count_positives_far(Ref<ByteArray> bytes, int32_t start, int32_t count);

// Gives how many bytes come before the first negative one.
[[gnu::target("avx2,bmi,bmi2")]] inline Value count_positives(Ref<ByteArray> bytes, int32_t start, int32_t count) {
  if (!holds(bytes, start, count)) return kDeclined;
  if (is_long(count)) return count_positives_far(bytes, start, count);
  return first_passing<uint8_t>(IsNegative{bytes->data() + start}, count);
}

[[gnu::target("avx2,bmi,bmi2")]] Value has_negatives(Ref<ByteArray> bytes, int32_t start, int32_t count) {
  const Value positives = count_positives(bytes, start, count);
  return has_declined(positives) ? kDeclined : Value(positives.as<int32_t>() < count);
}

[[gnu::noinline]] Value count_positives_far(Ref<ByteArray> bytes, int32_t start, int32_t count) {
  int32_t positives = 0;
  auto goes_on = [&](int32_t first, int32_t length) {
    positives += count_positives(bytes, start + first, length).as<int32_t>();
    return positives == first + length;
  };
  in_pieces({count}, goes_on, bytes);
  return positives;
}

// Gives `count`, which its callers ignore.
template <class Stored>
[[gnu::target("avx2")]] Value inflate(Ref<ByteArray> from, int32_t from_index, Ref<PrimitiveArray<Stored>> to,
                                      int32_t to_index, int32_t count) {
  if (!holds(from, from_index, count) || !holds_as<uint16_t>(to, to_index, count) || from == to) return kDeclined;
  const uint8_t* source = from->data() + from_index;
  uint16_t* target = view_as<uint16_t>(to).data() + to_index;
  if (count >= 16) {
    const ptrdiff_t last = count - 16;
    for (ptrdiff_t at = 0; at < last; at += 16) store256(target + at, _mm256_cvtepu8_epi16(load128(source + at)));
    store256(target + last, _mm256_cvtepu8_epi16(load128(source + last)));
  } else if (count >= 8) {
    store128(target, _mm_cvtepu8_epi16(load64(source)));
    store128(target + count - 8, _mm_cvtepu8_epi16(load64(source + count - 8)));
  } else if (count >= 4) {
    store64(target, _mm_cvtepu8_epi16(load32(source)));
    store64(target + count - 4, _mm_cvtepu8_epi16(load32(source + count - 4)));
  } else {
    for (int32_t at = 0; at < count; ++at) target[at] = source[at];
  }
  return count;
}

template <uint16_t largest>
[[gnu::target("avx2")]] inline bool fits(__m128i characters) {
  return _mm_testz_si128(characters, _mm_set1_epi16(static_cast<int16_t>(~largest))) != 0;
}

// Packs the first and the last `half` of `count` characters, which together are all, unless one is too large.
template <uint16_t largest, int half>
[[gnu::target("avx2")]] inline bool pack_ends(uint8_t* target, const uint16_t* source, ptrdiff_t count) {
  const auto load = half == 8 ? load128 : load64;
  const auto store = half == 8 ? store64 : store32;
  const __m128i first = load(source), last = load(source + count - half);
  if (!fits<largest>(first | last)) return false;
  store(target, _mm_packus_epi16(first, first));
  store(target + count - half, _mm_packus_epi16(last, last));
  return true;
}

// Gives how many characters came before the first that is too large. No store's address depends on the characters, so
// the loads of whatever reads the new bytes need not wait to learn it.
template <uint16_t largest>
[[gnu::target("avx2"), gnu::always_inline]] inline ptrdiff_t pack(uint8_t* target, const uint16_t* source,
                                                                  ptrdiff_t count) {
  ptrdiff_t at = 0;
  for (; count - at > 16; at += 16) {
    const __m128i first = load128(source + at), second = load128(source + at + 8);
    if (!fits<largest>(first | second)) break;
    store128(target + at, _mm_packus_epi16(first, second));
  }
  if (count - at <= 16) {
    const ptrdiff_t start = std::min(at, count - 8);
    if (count >= 8 && pack_ends<largest, 8>(target + start, source + start, count - start)) return count;
    if (count >= 4 && count < 8 && pack_ends<largest, 4>(target, source, count)) return count;
  }
  for (; at < count && source[at] <= largest; ++at) target[at] = source[at];
  return at;
}

template <class Stored, uint16_t largest>
[[gnu::target("avx2")]] inline Value narrow(Ref<PrimitiveArray<Stored>> from, int32_t from_index, Ref<ByteArray> to,
                                            int32_t to_index, int32_t count) {
  if (!holds_as<uint16_t>(from, from_index, count) || !holds(to, to_index, count) || from == to) return kDeclined;
  return pack<largest>(to->data() + to_index, view_as<uint16_t>(from).data() + from_index, count);
}

// What the JDK returns after a failure differs among its updates, so that is left to it. It writes the same bytes
// again.
template <class Stored>
[[gnu::target("avx2"), gnu::flatten]] Value compress(Ref<PrimitiveArray<Stored>> from, int32_t from_index,
                                                     Ref<ByteArray> to, int32_t to_index, int32_t count) {
  const Value done = narrow<Stored, UINT8_MAX>(from, from_index, to, to_index, count);
  return done.bits() == Value(count).bits() ? done : kDeclined;
}

// The entry has kept the arguments for the ordinary one, below the return address. After a pause they may be stale.
Value decline_after_pause(std::initializer_list<Value> arguments) {
  auto* kept = reinterpret_cast<Value*>(Thread::current()->anchor.return_address);
  for (const Value argument : arguments) {
    --kept;
    *kept = argument;
  }
  return kDeclined;
}

template <auto convert, class From, class To>
[[gnu::noinline]] Value convert_long(Ref<From> from, int32_t from_index, Ref<To> to, int32_t to_index, int32_t count) {
  Value result;
  int32_t done = 0;
  auto goes_on = [&](int32_t first, int32_t length) {
    result = convert(from, from_index + first, to, to_index + first, length);
    done += result.as<int32_t>();
    return done == first + length;
  };
  in_pieces({count}, goes_on, from, to);
  return has_declined(result) ? decline_after_pause({from, from_index, to, to_index, count}) : done;
}

// Any of the three above, which give how far they got, for text of any length.
template <auto convert, class From, class To>
Value convert_any(Ref<From> from, int32_t from_index, Ref<To> to, int32_t to_index, int32_t count) {
  if (is_long(count)) [[unlikely]]
    return convert_long<convert>(from, from_index, to, to_index, count);
  return convert(from, from_index, to, to_index, count);
}

template <class Stored>
constexpr auto inflate_any = convert_any<inflate<Stored>, ByteArray, PrimitiveArray<Stored>>;
template <class Stored>
constexpr auto compress_any = convert_any<compress<Stored>, PrimitiveArray<Stored>, ByteArray>;
template <class Stored, uint16_t largest>
constexpr auto narrow_any = convert_any<narrow<Stored, largest>, PrimitiveArray<Stored>, ByteArray>;

template <class Function>
Leaf coding(Function* function, uint8_t more_traits = 0) {
  return with(Feature::Avx2, Leaf(function, kMayDecline | kMayPause | more_traits));
}

}  // namespace

Leaf inflate_to_chars_leaf() { return coding(inflate_any<char16_t>); }
Leaf inflate_to_bytes_leaf() { return coding(inflate_any<uint8_t>); }
Leaf compress_chars_leaf() { return coding(compress_any<char16_t>); }
Leaf compress_bytes_leaf() { return coding(compress_any<uint8_t>); }
Leaf count_positives_leaf() { return coding(count_positives, kOnlyReads); }
Leaf has_negatives_leaf() { return coding(has_negatives, kOnlyReads); }
Leaf encode_bytes_as_latin1_leaf() { return coding(narrow_any<uint8_t, UINT8_MAX>); }
Leaf encode_chars_as_ascii_leaf() { return coding(narrow_any<char16_t, INT8_MAX>); }
Leaf encode_chars_as_latin1_leaf() { return coding(narrow_any<char16_t, UINT8_MAX>); }

}  // namespace ijen::leaves
