// What the leaf intrinsics share. Each file of this folder has the functions and the rows of one subject.
//
// Arguments arrive as slots: the receiver first, and a long or a double followed by an unused one. A function trusts
// their types and nothing else, so that it declines wherever the Java code would throw.
#pragma once

#include <span>

#include "intrinsics/intrinsics.h"

namespace ijen::leaves {

inline constexpr Value kDeclined = LeafIntrinsic::kDeclined;

// What a row needs of the processor. Each implies kAvx2, so -XX:UseAVX turns them all off.
inline constexpr uint8_t kAvx2 = 0x1;  // With BMI1 and BMI2.
inline constexpr uint8_t kAes = 0x2, kCarrylessMultiply = 0x4, kAdx = 0x8, kSha = 0x10;
// Not needs, but given with them.
inline constexpr uint8_t kOnlyReads = 0x80, kMayPause = 0x40;

bool processor_has(uint8_t needs);

template <class Function>
LeafIntrinsic total(const char* holder, const char* name, const char* descriptor, Function* function,
                    uint8_t traits = 0) {
  return {.holder = holder,
          .name = name,
          .descriptor = descriptor,
          .function = reinterpret_cast<const void*>(function),
          .may_decline = false,
          .only_reads = (traits & kOnlyReads) != 0,
          .may_pause = (traits & kMayPause) != 0,
          .needs = static_cast<uint8_t>(traits & ~(kOnlyReads | kMayPause))};
}

template <class Function>
LeafIntrinsic partial(const char* holder, const char* name, const char* descriptor, Function* function,
                      uint8_t traits = 0) {
  LeafIntrinsic row = total(holder, name, descriptor, function, traits);
  row.may_decline = true;
  return row;
}

using Rows = std::span<const LeafIntrinsic>;
Rows aes_rows();
Rows base64_rows();
Rows big_integer_rows();
Rows checksum_rows();
Rows coding_rows();
Rows comparison_rows();
Rows copy_rows();
Rows digest_rows();
Rows fill_rows();
Rows ghash_rows();
Rows hash_code_rows();
Rows math_rows();
Rows reference_rows();
Rows reflection_rows();
Rows search_rows();

inline constexpr const char* kArrays = "java/util/Arrays";
inline constexpr const char* kLatin1 = "java/lang/StringLatin1";
inline constexpr const char* kUtf16 = "java/lang/StringUTF16";

using CharArray = PrimitiveArray<char16_t>;

// Whether `count` elements from `start` lie within an array that is not null.
inline bool holds(Ref<Array> array, int32_t start, int64_t count) {
  return array && start >= 0 && count >= 0 && start + count <= array->length();
}

// An array seen as wider elements than its own, as StringUTF16 sees a byte[] as characters.
template <class Element, class Stored>
std::span<Element> view_as(Ref<PrimitiveArray<Stored>> array) {
  return {reinterpret_cast<Element*>(array->data()), array->elements().size_bytes() / sizeof(Element)};
}

template <class Element, class Stored>
bool holds_as(Ref<PrimitiveArray<Stored>> array, int32_t start, int64_t count) {
  return array && start >= 0 && count >= 0 && start + count <= std::ssize(view_as<Element>(array));
}

}  // namespace ijen::leaves
