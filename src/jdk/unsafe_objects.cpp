// The natives of Unsafe that concern layout, classes and threads.
#include <algorithm>
#include <cstdlib>

#include "jdk/builtins.h"
#include "jdk/invocation.h"
#include "jdk/reflection.h"
#include "loading/initialize.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "runtime/threads.h"

namespace ijen {
namespace {

Throws<Field*> checked_field(Thread& thread, Ref<> reflected, bool is_static) {
  Field& field = field_of_reflected(reflected);
  if (field.is_static() != is_static) return raise(thread, JavaError::IllegalArgument);
  return &field;
}

template <bool is_static>
Throws<int64_t> field_offset(Thread& thread, Handle<> /*unsafe*/, Handle<> reflected) {
  return TRY(checked_field(thread, reflected, is_static))->offset;
}

Throws<Ref<>> static_field_base(Thread& thread, Handle<> /*unsafe*/, Handle<> reflected) {
  return TRY(checked_field(thread, reflected, true))->holder->mirror;
}

Throws<int64_t> named_field_offset(Thread& thread, Handle<> /*unsafe*/, Class& klass, Handle<> name) {
  const std::string wanted = to_utf8(name);
  for (const Field& field : klass.fields()) {
    if (field.name() == wanted) return field.offset;
  }
  return raise(thread, JavaError::Internal);
}

Throws<BasicType> element_type_of(Thread& thread, const Class& klass) {
  if (!klass.is_array())
    return raise(thread, JavaError::IllegalArgument, "{} is not an array class", klass.java_name());
  return klass.element_type;
}

Throws<int32_t> array_base_offset(Thread& thread, Handle<> /*unsafe*/, Class& klass) {
  return Array::data_offset(TRY(element_type_of(thread, klass)));
}

Throws<int32_t> array_index_scale(Thread& thread, Handle<> /*unsafe*/, Class& klass) {
  return size_in_bytes(TRY(element_type_of(thread, klass)));
}

bool should_be_initialized(Thread& /*thread*/, Handle<> /*unsafe*/, Class& klass) {
  return klass.file != nullptr && !klass.is_initialized();
}

Throws<> ensure_initialized(Thread& thread, Handle<> /*unsafe*/, Class& klass) {
  if (klass.file == nullptr) return {};
  return initialize_class(thread, klass);
}

Throws<Ref<>> allocate_instance(Thread& thread, Handle<> /*unsafe*/, Class* klass) {
  if (klass == nullptr) return raise(thread, JavaError::NullPointer);
  return instantiate(thread, *klass);
}

Throws<> throw_exception(Thread& thread, Handle<> /*unsafe*/, Handle<> throwable) {
  return throwable ? thread.rethrow(throwable) : raise(thread, JavaError::NullPointer);
}

void park(Thread& thread, Handle<> /*unsafe*/, bool absolute, int64_t time) { park_thread(thread, absolute, time); }

// The parameter is declared as an Object.
void unpark(Thread& thread, Handle<> /*unsafe*/, Handle<> object) {
  if (is_instance(object, KnownClass::Thread)) unpark_thread(thread, object);
}

int32_t load_average(Thread& /*thread*/, Handle<> /*unsafe*/, Handle<PrimitiveArray<double>> averages, int32_t count) {
  return getloadavg(averages->data(), std::min(count, averages->length()));
}

// The library asks first whether the machine can, and UnsafeConstants says no.
Throws<> write_back(Thread& thread) {
  return raise(thread, JavaError::UnsupportedOperation, "Ijen does not write cache lines back");
}

constexpr BuiltinRow kUnsafeObjectNatives[] = {
    builtin<KnownMethod::Unsafe_registerNatives, no_effect>,
    builtin<KnownMethod::Unsafe_objectFieldOffset0, field_offset<false>>,
    builtin<KnownMethod::Unsafe_objectFieldOffset1, named_field_offset>,
    builtin<KnownMethod::Unsafe_staticFieldOffset0, field_offset<true>>,
    builtin<KnownMethod::Unsafe_staticFieldBase0, static_field_base>,
    builtin<KnownMethod::Unsafe_arrayBaseOffset0, array_base_offset>,
    builtin<KnownMethod::Unsafe_arrayIndexScale0, array_index_scale>,
    builtin<KnownMethod::Unsafe_shouldBeInitialized0, should_be_initialized>,
    builtin<KnownMethod::Unsafe_ensureClassInitialized0, ensure_initialized>,
    builtin<KnownMethod::Unsafe_allocateInstance, allocate_instance>,
    builtin<KnownMethod::Unsafe_throwException, throw_exception>,
    builtin<KnownMethod::Unsafe_park, park>,
    builtin<KnownMethod::Unsafe_unpark, unpark>,
    builtin<KnownMethod::Unsafe_getLoadAverage0, load_average>,
    builtin<KnownMethod::Unsafe_writeback0, write_back>,
    builtin<KnownMethod::Unsafe_writebackPreSync0, write_back>,
    builtin<KnownMethod::Unsafe_writebackPostSync0, write_back>,
};

}  // namespace

BuiltinTable unsafe_object_natives() { return kUnsafeObjectNatives; }

}  // namespace ijen
