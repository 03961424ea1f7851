// The intrinsics that are written in C++. Arguments arrive as slots: a long or a double is followed by an unused one.
#include <algorithm>
#include <cmath>

#include "base/os.h"
#include "compiler/intrinsics.h"

namespace ijen {
namespace {

constexpr Value kDeclined = LeafIntrinsic::kDeclined;

// Whether `count` elements from `start` lie within an array that is not null, each 2^shift of its own.
bool holds(Ref<Array> array, int32_t start, int32_t count, int shift = 0) {
  return array && start >= 0 && count >= 0 && int64_t{start} + count <= array->length() >> shift;
}

Value copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count) {
  if (!from || !to) return kDeclined;
  const Class& source = from->klass();
  const Class& target = to->klass();
  if (!target.is_array() || (&source != &target && !source.is_subtype_of(target))) return kDeclined;
  if (!holds(from, from_index, count) || !holds(to, to_index, count)) return kDeclined;
  const BasicType type = target.element_type;
  if (type == BasicType::Reference) {
    barrier::copy(to.as<ObjectArray>()->data() + to_index, from.as<ObjectArray>()->data() + from_index, count);
  } else {
    std::memmove(to->address_at<void>(Array::element_offset(type, to_index)),
                 from->address_at<void>(Array::element_offset(type, from_index)),
                 static_cast<size_t>(count) << size_shift(type));
  }
  return {};
}

Value equal_bytes(Ref<ByteArray> first, Ref<ByteArray> second) {
  if (!first || !second) return first == second;
  return first->length() == second->length() && std::memcmp(first->data(), second->data(), first->length()) == 0;
}

Value hash_latin1(Ref<ByteArray> text) {
  constexpr uint32_t kBase = 31, kSquare = kBase * kBase, kCube = kSquare * kBase;
  if (!text) return kDeclined;
  const uint8_t* at = text->data();
  const uint8_t* end = at + text->length();
  uint32_t hash = 0;
  for (; end - at >= 4; at += 4)
    hash = hash * (kCube * kBase) + at[0] * kCube + at[1] * kSquare + at[2] * kBase + at[3];
  for (; at != end; ++at) hash = hash * kBase + *at;
  return hash;
}

// How many bytes are the same.
size_t common_prefix(const uint8_t* first, const uint8_t* second, size_t size) {
  size_t at = 0;
  for (; at + 8 <= size; at += 8) {
    const uint64_t difference = load_unaligned<uint64_t>(first + at) ^ load_unaligned<uint64_t>(second + at);
    if (difference != 0) return at + std::countr_zero(difference) / 8;
  }
  while (at < size && first[at] == second[at]) ++at;
  return at;
}

Value compare_latin1(Ref<ByteArray> first, Ref<ByteArray> second) {
  if (!first || !second) return kDeclined;
  const size_t shorter = std::min(first->length(), second->length());
  const size_t same = common_prefix(first->data(), second->data(), shorter);
  return same < shorter ? first->data()[same] - second->data()[same] : first->length() - second->length();
}

Value find_latin1_char(Ref<ByteArray> text, int32_t wanted, int32_t from) {
  if (!text) return kDeclined;
  from = std::max(from, 0);
  if (from >= text->length() || wanted < 0 || wanted > UINT8_MAX) return -1;
  const auto* found = static_cast<const uint8_t*>(std::memchr(text->data() + from, wanted, text->length() - from));
  return found != nullptr ? found - text->data() : -1;
}

Value find_latin1_text(Ref<ByteArray> text, int32_t length, Ref<ByteArray> wanted, int32_t wanted_length,
                       int32_t from) {
  if (!holds(text, from, length - from) || !holds(wanted, 0, wanted_length) || wanted_length == 0) return kDeclined;
  const auto* found =
      static_cast<const uint8_t*>(memmem(text->data() + from, length - from, wanted->data(), wanted_length));
  return found != nullptr ? found - text->data() : -1;
}

Value has_negatives(Ref<ByteArray> bytes, int32_t start, int32_t count) {
  if (!holds(bytes, start, count)) return kDeclined;
  const uint8_t* at = bytes->data() + start;
  uint64_t seen = 0;
  for (; count >= 8; count -= 8, at += 8) seen |= load_unaligned<uint64_t>(at);
  for (; count > 0; --count) seen |= *at++;
  return (seen & 0x8080'8080'8080'8080) != 0;
}

// UTF-16 text is in a char[], or with a shift of 1 in a byte[].
template <int shift>
char16_t* characters(Ref<Array> array) {
  return array->address_at<char16_t>(Array::data_offset(shift == 0 ? BasicType::Char : BasicType::Byte));
}

template <int shift>
Value inflate(Ref<ByteArray> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count) {
  if (!holds(from, from_index, count) || !holds(to, to_index, count, shift)) return kDeclined;
  std::copy_n(from->data() + from_index, count, characters<shift>(to) + to_index);
  return {};
}

// Gives how many characters came before the first that is too large.
template <int shift, char16_t largest>
Value narrow(Ref<Array> from, int32_t from_index, Ref<ByteArray> to, int32_t to_index, int32_t count) {
  if (!holds(from, from_index, count, shift) || !holds(to, to_index, count)) return kDeclined;
  const char16_t* source = characters<shift>(from) + from_index;
  uint8_t* target = to->data() + to_index;
  int32_t done = 0;
  for (; done < count && source[done] <= largest; ++done) target[done] = source[done];
  return done;
}

// All or nothing. What the JDK returns after a failure differs among its updates, so that is left to it.
template <int shift>
Value compress(Ref<Array> from, int32_t from_index, Ref<ByteArray> to, int32_t to_index, int32_t count) {
  return narrow<shift, UINT8_MAX>(from, from_index, to, to_index, count).bits() == Value(count).bits() ? Value(count)
                                                                                                       : kDeclined;
}

template <class Element>
Value fill(Ref<PrimitiveArray<Element>> array, Value element) {
  if (!array) return kDeclined;
  std::fill_n(array->data(), array->length(), element.as<Element>());
  return {};
}

Value nano_time() { return monotonic_nanos(); }

template <double (*function)(double)>
Value of_double(Value argument) {
  return function(argument.as<double>());
}

// C gives 1 for these, where Java gives NaN.
Value power(Value base, Value /*unused*/, Value exponent) {
  if (std::fabs(base.as<double>()) == 1 && !std::isfinite(exponent.as<double>())) return kDeclined;
  return std::pow(base.as<double>(), exponent.as<double>());
}

Value fused_doubles(Value a, Value /*unused*/, Value b, Value /*unused*/, Value c) {
  return std::fma(a.as<double>(), b.as<double>(), c.as<double>());
}
Value fused_floats(Value a, Value b, Value c) { return std::fma(a.as<float>(), b.as<float>(), c.as<float>()); }

Value multiply_high(int64_t a, Value /*unused*/, int64_t b) {
  return static_cast<int64_t>(static_cast<__int128>(a) * b >> 64);
}

template <class Unsigned>
Value leading_zeros(Unsigned bits) {
  return std::countl_zero(bits);
}
template <class Unsigned>
Value trailing_zeros(Unsigned bits) {
  return std::countr_zero(bits);
}
Value reverse_int(uint32_t bits) { return __builtin_bswap32(bits); }
Value reverse_long(uint64_t bits) { return __builtin_bswap64(bits); }

template <class Function>
LeafIntrinsic total(const char* holder, const char* name, const char* descriptor, Function* function) {
  return {holder, name, descriptor, reinterpret_cast<const void*>(function), false};
}

template <class Function>
LeafIntrinsic partial(const char* holder, const char* name, const char* descriptor, Function* function) {
  return {holder, name, descriptor, reinterpret_cast<const void*>(function), true};
}

}  // namespace

std::span<const LeafIntrinsic> leaf_intrinsics() {
  constexpr const char* kMath = "java/lang/Math";
  constexpr const char* kLatin1 = "java/lang/StringLatin1";
  constexpr const char* kUtf16 = "java/lang/StringUTF16";
  constexpr const char* kCoding = "java/lang/StringCoding";
  constexpr const char* kArrays = "java/util/Arrays";
  static const LeafIntrinsic kRows[] = {
      partial("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array),
      total("java/lang/System", "nanoTime", "()J", nano_time),
      total(kArrays, "equals", "([B[B)Z", equal_bytes),
      partial(kArrays, "fill", "([BB)V", fill<uint8_t>),
      partial(kArrays, "fill", "([CC)V", fill<char16_t>),
      partial(kArrays, "fill", "([II)V", fill<int32_t>),
      partial(kArrays, "fill", "([JJ)V", fill<int64_t>),
      total(kLatin1, "equals", "([B[B)Z", equal_bytes),
      partial(kLatin1, "hashCode", "([B)I", hash_latin1),
      partial(kLatin1, "compareTo", "([B[B)I", compare_latin1),
      partial(kLatin1, "indexOf", "([BII)I", find_latin1_char),
      partial(kLatin1, "indexOf", "([BI[BII)I", find_latin1_text),
      partial(kLatin1, "inflate", "([BI[CII)V", inflate<0>),
      partial(kLatin1, "inflate", "([BI[BII)V", inflate<1>),
      partial(kUtf16, "compress", "([CI[BII)I", compress<0>),
      partial(kUtf16, "compress", "([BI[BII)I", compress<1>),
      partial(kCoding, "hasNegatives", "([BII)Z", has_negatives),
      partial(kCoding, "implEncodeISOArray", "([BI[BII)I", narrow<1, UINT8_MAX>),
      partial(kCoding, "implEncodeAsciiArray", "([CI[BII)I", narrow<0, INT8_MAX>),
      // The C library's are within the one ulp that Math allows. StrictMath keeps the JDK's own.
      total(kMath, "sin", "(D)D", of_double<std::sin>),
      total(kMath, "cos", "(D)D", of_double<std::cos>),
      total(kMath, "tan", "(D)D", of_double<std::tan>),
      total(kMath, "log", "(D)D", of_double<std::log>),
      total(kMath, "exp", "(D)D", of_double<std::exp>),
      total(kMath, "floor", "(D)D", of_double<std::floor>),
      total(kMath, "ceil", "(D)D", of_double<std::ceil>),
      total(kMath, "rint", "(D)D", of_double<std::nearbyint>),
      partial(kMath, "pow", "(DD)D", power),
      total(kMath, "fma", "(DDD)D", fused_doubles),
      total(kMath, "fma", "(FFF)F", fused_floats),
      total(kMath, "multiplyHigh", "(JJ)J", multiply_high),
      total("java/lang/Integer", "numberOfLeadingZeros", "(I)I", leading_zeros<uint32_t>),
      total("java/lang/Integer", "numberOfTrailingZeros", "(I)I", trailing_zeros<uint32_t>),
      total("java/lang/Integer", "reverseBytes", "(I)I", reverse_int),
      total("java/lang/Long", "numberOfLeadingZeros", "(J)I", leading_zeros<uint64_t>),
      total("java/lang/Long", "numberOfTrailingZeros", "(J)I", trailing_zeros<uint64_t>),
      total("java/lang/Long", "reverseBytes", "(J)J", reverse_long),
  };
  return kRows;
}

}  // namespace ijen
