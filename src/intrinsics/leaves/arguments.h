// What the leaves share for checking their arguments. intrinsics/leaf.h says what a leaf is.
#pragma once

#include <span>

#include "intrinsics/leaf.h"
#include "object/known.h"

namespace ijen::leaves {

inline constexpr Value kDeclined = Leaf::kDeclined;
inline constexpr uint8_t kMayDecline = Leaf::kMayDecline, kOnlyReads = Leaf::kOnlyReads, kMayPause = Leaf::kMayPause;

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

// Whether the Java code would read bytes that it has written, which whole blocks cannot imitate.
inline bool output_overtakes(const uint8_t* source, const uint8_t* target, int32_t size) {
  return source < target && target < source + size;
}

}  // namespace ijen::leaves
