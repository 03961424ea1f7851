// System.arraycopy and java.lang.reflect.Array.
#include <vector>

#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/widening.h"
#include "loading/load.h"
#include "runtime/allocation.h"
#include "runtime/array_copy.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

constexpr size_t kMaxDimensions = 255;

const char* element_word(const Class& array) {
  return array.kind == ClassKind::ObjectArray ? "object array" : type_keyword(array.element_type);
}

[[gnu::cold]] Thrown raise_copy_types(Thread& thread, const Class& from, const Class& to) {
  if (!from.is_array() || !to.is_array()) {
    return raise(thread, JavaError::ArrayStore, "arraycopy: {} type {} is not an array",
                 from.is_array() ? "destination" : "source", (from.is_array() ? to : from).java_name());
  }
  return raise(thread, JavaError::ArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
               element_word(from), element_word(to));
}

[[gnu::cold]] Thrown raise_copy_bounds(Thread& thread, Ref<Array> from, int32_t from_index, Ref<Array> to,
                                       int32_t to_index, int32_t count) {
  auto outside = [&](const char* what, int64_t index, Ref<Array> array) {
    return raise(thread, JavaError::ArrayIndexOutOfBounds, "arraycopy: {} index {} out of bounds for {}[{}]", what,
                 index, element_word(array->klass()), array->length());
  };
  if (from_index < 0) return outside("source", from_index, from);
  if (to_index < 0) return outside("destination", to_index, to);
  if (count < 0) return raise(thread, JavaError::ArrayIndexOutOfBounds, "arraycopy: length {} is negative", count);
  if (count > from->length() - from_index) return outside("last source", int64_t{from_index} + count, from);
  return outside("last destination", int64_t{to_index} + count, to);
}

[[gnu::cold]] Thrown raise_copy_element(Thread& thread, const Class& from, const Class& to) {
  if (!to.is_subtype_of(from)) {
    return raise(thread, JavaError::ArrayStore, "arraycopy: type mismatch: can not copy {}[] into {}[]",
                 from.java_name(), to.java_name());
  }
  return raise(thread, JavaError::ArrayStore,
               "arraycopy: element type mismatch: can not cast one of the elements of {}[] to the type of the "
               "destination array, {}",
               from.java_name(), to.java_name());
}

Throws<> copy_array(Thread& thread, Handle<Array> from, int32_t from_index, Handle<Array> to, int32_t to_index,
                    int32_t count) {
  if (!from || !to) return raise(thread, JavaError::NullPointer);
  const BasicType type = from->klass().element_type;
  if (!from->klass().is_array() || !to->klass().is_array() || to->klass().element_type != type) {
    return raise_copy_types(thread, from->klass(), to->klass());
  }
  if ((from_index | to_index | count) < 0 || count > from->length() - from_index || count > to->length() - to_index) {
    return raise_copy_bounds(thread, from, from_index, to, to_index, count);
  }
  if (copy_elements(thread, {from, from_index}, {to, to_index}, count)) return {};
  return raise_copy_element(thread, *from->klass().component, *to->klass().component);
}

Throws<BasicType> element_type_of(Thread& thread, Ref<> array) {
  if (!array) return raise(thread, JavaError::NullPointer);
  if (!array->klass().is_array()) return raise(thread, JavaError::IllegalArgument, "Argument is not an array");
  return array->klass().element_type;
}

Throws<BasicType> primitive_element_type_of(Thread& thread, Ref<> array) {
  const BasicType type = TRY(element_type_of(thread, array));
  if (is_primitive(type)) return type;
  return raise(thread, JavaError::IllegalArgument, "Argument is not an array of primitive type");
}

Throws<ObjectOffset> offset_of_element(Thread& thread, Ref<Array> array, int32_t index) {
  if (index < 0 || index >= array->length()) return raise(thread, JavaError::ArrayIndexOutOfBounds);
  return Array::element_offset(array->klass().element_type, index);
}

Throws<int32_t> array_length(Thread& thread, Handle<Array> array) {
  TRY(element_type_of(thread, array));
  return array->length();
}

Throws<Ref<>> get_element(Thread& thread, Handle<Array> array, int32_t index) {
  const BasicType type = TRY(element_type_of(thread, array));
  const ObjectOffset offset = TRY(offset_of_element(thread, array, index));
  return box(thread, type, array->get_value(type, offset));
}

Throws<> set_element(Thread& thread, Handle<Array> array, int32_t index, Handle<> element) {
  const BasicType type = TRY(element_type_of(thread, array));
  if (is_primitive(type) && !element) return raise(thread, JavaError::IllegalArgument);
  const ObjectOffset offset = TRY(offset_of_element(thread, array, index));
  Value value = element.get();
  if (is_primitive(type)) {
    value = TRY(unbox_as(thread, element, type));
  } else if (element && !element->klass().is_subtype_of(*array->klass().component)) {
    return raise(thread, JavaError::IllegalArgument, "array element type mismatch");
  }
  array->set_value(type, offset, value);
  return {};
}

// A jvalue has its bits where a Value has them, and travels in the same register as a uint64_t.
Throws<uint64_t> get_primitive(Thread& thread, Handle<Array> array, int32_t index, BasicType wanted) {
  const BasicType type = TRY(primitive_element_type_of(thread, array));
  const ObjectOffset offset = TRY(offset_of_element(thread, array, index));
  return TRY(widen(thread, type, array->get_value(type, offset), wanted)).bits();
}

Throws<> set_primitive(Thread& thread, Handle<Array> array, int32_t index, uint64_t bits, BasicType given) {
  const BasicType type = TRY(primitive_element_type_of(thread, array));
  const ObjectOffset offset = TRY(offset_of_element(thread, array, index));
  const Value value = TRY(widen(thread, given, bits, type));
  array->set_value(type, offset, value);
  return {};
}

Throws<Ref<>> make_array(Thread& thread, Class* element, std::span<const int32_t> lengths) {
  if (element == nullptr) return raise(thread, JavaError::NullPointer);
  if (lengths.empty() || lengths.size() > kMaxDimensions) return raise(thread, JavaError::IllegalArgument);
  for (const int32_t length : lengths) {
    if (length < 0) return raise(thread, JavaError::NegativeArraySize, "{}", length);
  }
  size_t dimensions = lengths.size();
  for (const Class* inner = element; inner->is_array(); inner = inner->component) ++dimensions;
  if (dimensions > kMaxDimensions || element->value_type() == BasicType::Void) {
    return raise(thread, JavaError::IllegalArgument);
  }
  Class* type = element;
  for (size_t i = 0; i < lengths.size(); ++i) type = TRY(array_class_of(thread, *type));
  return lengths.size() == 1 ? new_array(thread, *type, lengths[0]) : new_multi_array(thread, *type, lengths);
}

Throws<Ref<>> make_flat_array(Thread& thread, Class* element, int32_t length) {
  return make_array(thread, element, {&length, 1});
}

Throws<Ref<>> make_nested_array(Thread& thread, Class* element, Handle<IntArray> lengths) {
  if (!lengths) return raise(thread, JavaError::NullPointer);
  const std::vector<int32_t> copy(lengths->data(), lengths->data() + lengths->length());
  return make_array(thread, element, copy);
}

constexpr BuiltinRow kArrayNatives[] = {
    builtin<KnownMethod::System_arraycopy, copy_array>,
    builtin<KnownMethod::ReflectArray_getLength, array_length>,
    builtin<KnownMethod::ReflectArray_get, get_element>,
    builtin<KnownMethod::ReflectArray_set, set_element>,
    builtin<KnownMethod::ReflectArray_newArray, make_flat_array>,
    builtin<KnownMethod::ReflectArray_multiNewArray, make_nested_array>,
};

}  // namespace

BuiltinTable array_natives() { return kArrayNatives; }

EXPORT_STATIC(JVM_ArrayCopy, copy_array, 5)
EXPORT(JVM_GetArrayLength, array_length, 1)
EXPORT(JVM_GetArrayElement, get_element, 2)
EXPORT(JVM_SetArrayElement, set_element, 3)
EXPORT(JVM_GetPrimitiveArrayElement, get_primitive, 3)
EXPORT(JVM_SetPrimitiveArrayElement, set_primitive, 4)
EXPORT(JVM_NewArray, make_flat_array, 2)
EXPORT(JVM_NewMultiArray, make_nested_array, 2)

}  // namespace ijen
