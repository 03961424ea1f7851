// Copying arrays and objects.
#include <algorithm>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/fresh_objects.h"
#include "intrinsics/leaves/long_work.h"
#include "object/shape.h"
#include "runtime/array_copy.h"

namespace ijen::leaves {
namespace {

// At an element of the wrong class, the ordinary entry copies the ones before it again, to the same effect, and throws.
// It also takes the long copies, since it can pause.
Value copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count) {
  if (!from || !to || is_long(count)) return kDeclined;
  const Class& source = from->klass();
  const Class& target = to->klass();
  if (&source != &target && (source.kind != ClassKind::ObjectArray || target.kind != ClassKind::ObjectArray))
    return kDeclined;
  if (!source.is_array() || !holds(from, from_index, count) || !holds(to, to_index, count)) return kDeclined;
  return copy_few_elements(from, from_index, to, to_index, count) ? Value() : kDeclined;
}

Value copy_of_range(Ref<ObjectArray> original, int32_t from, int32_t to, Ref<> mirror) {
  if (!holds(original, from, 0) || !mirror) return kDeclined;
  Class& klass = class_of_mirror(mirror);
  if (klass.kind != ClassKind::ObjectArray) return kDeclined;
  const auto copy = try_allocate_array<ObjectArray>(klass, int64_t{to} - from);
  if (!copy) return kDeclined;
  const int32_t count = std::min(to, original->length()) - from;
  if (&original->klass() != &klass) return copy_few_elements(original, from, copy, 0, count) ? Value(copy) : kDeclined;
  barrier::will_use_as_bits(original->data() + from, count);
  barrier::move_words(copy->data(), original->data() + from, count * sizeof(StoredRef));
  return copy;
}

Value copy_of(Ref<ObjectArray> original, int32_t length, Ref<> mirror) {
  return copy_of_range(original, 0, length, mirror);
}

Value shallow_copy(Ref<> original) {
  Class& klass = original->klass();
  if (!klass.has(trait::kCloneable) || klass.has(trait::kFinalizable)) return kDeclined;
  if (klass.kind != ClassKind::Instance && !klass.is_array()) return kDeclined;
  const size_t size = original->size();
  const Ref<> copy = try_allocate(klass, size);
  if (!copy) return kDeclined;
  copy_body(copy, original, size);
  return copy;
}

// UTF-16 text, between a char[] and the byte[] of a string.
Value chars_to_bytes(Ref<CharArray> from, int32_t start, int32_t count) {
  if (!holds(from, start, count)) return kDeclined;
  const auto bytes = try_allocate_array<ByteArray>(primitive_array_class(BasicType::Byte), int64_t{count} * 2);
  if (!bytes) return kDeclined;
  std::memcpy(bytes->data(), from->data() + start, bytes->length());
  return bytes;
}

Value bytes_to_chars(Ref<ByteArray> from, int32_t start, int32_t end, Ref<CharArray> to, int32_t to_index) {
  const int64_t count = int64_t{end} - start;
  if (!holds_as<char16_t>(from, start, count) || !holds(to, to_index, count)) return kDeclined;
  auto copy = [&](int64_t first, int64_t length) {
    std::memcpy(to->data() + to_index + first, view_as<char16_t>(from).data() + start + first,
                length * sizeof(char16_t));
    return true;
  };
  in_pieces({count}, copy, from, to);
  return {};
}

}  // namespace

Leaf array_copy_leaf() { return {copy_array, kMayDecline}; }
Leaf copy_of_leaf() { return {copy_of, kMayDecline}; }
Leaf copy_of_range_leaf() { return {copy_of_range, kMayDecline}; }
Leaf clone_leaf() { return {shallow_copy, kMayDecline}; }
Leaf chars_to_bytes_leaf() { return {chars_to_bytes, kMayDecline}; }
Leaf bytes_to_chars_leaf() { return {bytes_to_chars, kMayDecline | kMayPause}; }

}  // namespace ijen::leaves
