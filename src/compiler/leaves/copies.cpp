// Copying arrays and objects.
#include <algorithm>

#include "compiler/leaves/fresh_objects.h"
#include "compiler/leaves/leaf.h"
#include "object/shape.h"

namespace ijen::leaves {
namespace {

// For arrays of references of any two classes. False at an element of the wrong class; the ordinary entry will copy
// the ones before it again, to the same effect, and throw.
[[gnu::noinline]] bool copy_checking(Ref<ObjectArray> from, int32_t from_index, Ref<ObjectArray> to, int32_t to_index,
                                     int32_t count) {
  if (from->klass().is_subtype_of(to->klass())) {
    barrier::copy(to->data() + to_index, from->data() + from_index, count);
    return true;
  }
  const Class& wanted = *to->klass().component;
  for (int32_t i = 0; i < count; ++i) {
    const Ref<> element = from->at(from_index + i);
    if (element && !element->klass().is_subtype_of(wanted)) return false;
    to->store(to_index + i, element);
  }
  return true;
}

Value copy_array(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count) {
  if (!from || !to) return kDeclined;
  const Class& source = from->klass();
  const Class& target = to->klass();
  if (!source.is_array() || target.kind != source.kind) return kDeclined;
  if (!holds(from, from_index, count) || !holds(to, to_index, count)) return kDeclined;
  if (source.kind == ClassKind::PrimitiveArray) {
    if (&source != &target) return kDeclined;
    const int shift = size_shift(source.element_type);
    const ptrdiff_t data = Array::data_offset(size_t{1} << shift);
    std::memmove(to->address_at<void>(data + (ptrdiff_t{to_index} << shift)),
                 from->address_at<void>(data + (ptrdiff_t{from_index} << shift)), static_cast<size_t>(count) << shift);
  } else if (&source == &target) {
    barrier::copy(to.as<ObjectArray>()->data() + to_index, from.as<ObjectArray>()->data() + from_index, count);
  } else if (!copy_checking(from.as<ObjectArray>(), from_index, to.as<ObjectArray>(), to_index, count)) {
    return kDeclined;
  }
  return {};
}

Value copy_of_range(Ref<ObjectArray> original, int32_t from, int32_t to, Ref<> mirror) {
  if (!holds(original, from, 0) || !mirror) return kDeclined;
  Class& klass = class_of_mirror(mirror);
  if (klass.kind != ClassKind::ObjectArray) return kDeclined;
  const auto copy = try_allocate_array<ObjectArray>(klass, int64_t{to} - from);
  if (!copy) return kDeclined;
  const int32_t count = std::min(to, original->length()) - from;
  if (&original->klass() != &klass) return copy_checking(original, from, copy, 0, count) ? Value(copy) : kDeclined;
  std::memcpy(static_cast<void*>(copy->data()), original->data() + from, count * sizeof(StoredRef));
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
  std::memcpy(copy->address_at<void>(Object::kHeaderSize), original->address_at<void>(Object::kHeaderSize),
              size - Object::kHeaderSize);
  return copy;
}

}  // namespace

Rows copy_rows() {
  static const LeafIntrinsic kRows[] = {
      partial("java/lang/System", "arraycopy", "(Ljava/lang/Object;ILjava/lang/Object;II)V", copy_array),
      partial(kArrays, "copyOf", "([Ljava/lang/Object;ILjava/lang/Class;)[Ljava/lang/Object;", copy_of),
      partial(kArrays, "copyOfRange", "([Ljava/lang/Object;IILjava/lang/Class;)[Ljava/lang/Object;", copy_of_range),
      partial("java/lang/Object", "clone", "()Ljava/lang/Object;", shallow_copy),
  };
  return kRows;
}

}  // namespace ijen::leaves
