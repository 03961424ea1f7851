#include "jdk/object_arrays.h"

#include "runtime/allocation.h"

namespace ijen {

Throws<Ref<ObjectArray>> build_array(Thread& thread, KnownClass element, size_t length,
                                     FunctionRef<Throws<Ref<>>(size_t index)> make) {
  HandleScope scope(thread);
  const Handle<ObjectArray> array = scope.root(TRY(new_object_array(thread, element, static_cast<int32_t>(length))));
  for (size_t i = 0; i < length; ++i) {
    const HandleScope element_scope(thread);
    const Ref<> made = TRY(make(i));
    array->store(i, made);
  }
  return array.get();
}

Throws<Ref<ObjectArray>> mirror_array(Thread& thread, std::span<Class* const> classes) {
  return build_array(thread, KnownClass::Class, classes.size(), [&](size_t i) { return classes[i]->mirror; });
}

Throws<Ref<ObjectArray>> array_of(Thread& thread, KnownClass element, std::span<const Handle<>> objects) {
  return build_array(thread, element, objects.size(), [&](size_t i) { return objects[i].get(); });
}

}  // namespace ijen
