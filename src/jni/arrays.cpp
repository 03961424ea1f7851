// JNI: arrays and direct buffers.
#include <algorithm>
#include <cstdlib>

#include "jdk/direct_buffers.h"
#include "jni/table.h"
#include "loading/initialize.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"

namespace ijen::jni {
namespace {

jsize length_of(Thread& /*thread*/, Handle<Array> array) { return array->length(); }

Throws<Ref<>> new_objects(Thread& thread, jsize length, Class& element, Handle<> initial) {
  const KeepException keep(thread);
  TRY(initialize_class(thread, element));
  const Ref<ObjectArray> array = TRY(new_object_array(thread, element, length));
  for (jsize i = 0; initial && i < length; ++i) array->store(i, initial);
  return array;
}

Throws<> check_index(Thread& thread, Handle<Array> array, jsize index) {
  if (index >= 0 && index < array->length()) return {};
  return raise(thread, JavaError::ArrayIndexOutOfBounds, "Index {} out of bounds for length {}", index,
               array->length());
}

Throws<Ref<>> get_element(Thread& thread, Handle<ObjectArray> array, jsize index) {
  TRY(check_index(thread, array, index));
  return array->at(index);
}

Throws<> set_element(Thread& thread, Handle<ObjectArray> array, jsize index, Handle<> value) {
  TRY(check_index(thread, array, index));
  Class& component = *array->klass().component;
  if (value && !value->klass().is_subtype_of(component)) {
    std::string place = fmt::format("{}[{}]", component.innermost_element().java_name(), index);
    for (const Class* inner = &component; inner->is_array(); inner = inner->component) place += "[]";
    return raise(thread, JavaError::ArrayStore, "type mismatch: can not store {} to {}", value->klass().java_name(),
                 place);
  }
  array->store(index, value);
  return {};
}

template <BasicType type>
Throws<Ref<>> new_primitives(Thread& thread, jsize length) {
  return new_primitive_array(thread, type, length);
}

std::span<uint8_t> bytes_of(Ref<Array> array, size_t start, size_t length) {
  const BasicType type = array->klass().element_type;
  return {array->address_at<uint8_t>(Array::element_offset(type, start)), length << size_shift(type)};
}

Throws<std::span<uint8_t>> region(Thread& thread, Handle<Array> array, jsize start, jsize length) {
  if (length < 0) return raise(thread, JavaError::ArrayIndexOutOfBounds, "Length {} is negative", length);
  if (start < 0 || start > array->length() - length) {
    return raise(thread, JavaError::ArrayIndexOutOfBounds, "Array region {}..{} out of bounds for length {}", start,
                 int64_t{start} + length, array->length());
  }
  return bytes_of(array, start, length);
}

Throws<> get_region(Thread& thread, Handle<Array> array, jsize start, jsize length, void* out) {
  const std::span<uint8_t> bytes = TRY(region(thread, array, start, length));
  std::copy(bytes.begin(), bytes.end(), static_cast<uint8_t*>(out));
  return {};
}

Throws<> set_region(Thread& thread, Handle<Array> array, jsize start, jsize length, const void* in) {
  const std::span<uint8_t> bytes = TRY(region(thread, array, start, length));
  std::copy_n(static_cast<const uint8_t*>(in), bytes.size(), bytes.begin());
  return {};
}

void* get_elements(Thread& /*thread*/, Handle<Array> array, jboolean* is_copy) {
  const std::span<uint8_t> bytes = bytes_of(array, 0, array->length());
  void* copy = std::malloc(bytes.size() + 1);
  if (copy != nullptr) std::memcpy(copy, bytes.data(), bytes.size());
  say_copied(is_copy, !bytes.empty());
  return copy;
}

void release_elements(Thread& /*thread*/, Handle<Array> array, void* copy, jint mode) {
  const std::span<uint8_t> bytes = bytes_of(array, 0, array->length());
  if (mode != JNI_ABORT) std::memcpy(bytes.data(), copy, bytes.size());
  if (mode != JNI_COMMIT) std::free(copy);
}

void* get_critical(Thread& thread, Handle<Array> array, jboolean* is_copy) {
  heap::enter_critical(thread);
  say_copied(is_copy, false);
  return bytes_of(array, 0, 0).data();
}

void release_critical(Thread& thread, jarray /*array*/, void* /*elements*/, jint /*mode*/) {
  heap::leave_critical(thread);
}

Throws<Ref<>> wrap_memory(Thread& thread, void* address, jlong capacity) {
  const KeepException keep(thread);
  return new_direct_buffer(thread, address, capacity);
}

void* buffer_address(Thread& /*thread*/, Handle<> buffer) {
  return is_instance(buffer, KnownClass::DirectBuffer) ? reinterpret_cast<void*>(known::Buffer_address.get(buffer))
                                                       : nullptr;
}

jlong buffer_capacity(Thread& /*thread*/, Handle<> buffer) {
  return is_instance(buffer, KnownClass::DirectBuffer) ? known::Buffer_capacity.get(buffer) : -1;
}

}  // namespace

void bind_arrays(Table& table) {
  bind<length_of>(table.GetArrayLength);
  bind<new_objects>(table.NewObjectArray);
  bind<get_element>(table.GetObjectArrayElement);
  bind<set_element>(table.SetObjectArrayElement);
  bind<get_critical>(table.GetPrimitiveArrayCritical);
  bind<release_critical>(table.ReleasePrimitiveArrayCritical);
  bind<wrap_memory>(table.NewDirectByteBuffer);
  bind<buffer_address>(table.GetDirectBufferAddress);
  bind<buffer_capacity>(table.GetDirectBufferCapacity);
#define BIND_PRIMITIVE(Type, T)                                  \
  bind<new_primitives<BasicType::Type>>(table.New##Type##Array); \
  bind<get_region>(table.Get##Type##ArrayRegion);                \
  bind<set_region>(table.Set##Type##ArrayRegion);                \
  bind<get_elements>(table.Get##Type##ArrayElements);            \
  bind<release_elements>(table.Release##Type##ArrayElements);
  IJEN_JNI_PRIMITIVES(BIND_PRIMITIVE)
#undef BIND_PRIMITIVE
}

}  // namespace ijen::jni
