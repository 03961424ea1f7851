// Making the arrays of objects that natives return.
#pragma once

#include <span>

#include "base/function_ref.h"
#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

// `make` gives the element at an index. Each call has a handle scope of its own.
Throws<Ref<ObjectArray>> build_array(Thread& thread, KnownClass element, size_t length,
                                     FunctionRef<Throws<Ref<>>(size_t index)> make);

// The caller keeps the classes alive.
Throws<Ref<ObjectArray>> mirror_array(Thread& thread, std::span<Class* const> classes);
Throws<Ref<ObjectArray>> array_of(Thread& thread, KnownClass element, std::span<const Handle<>> objects);

// Stores a result in a field. As a function, it makes sure that the object's address is read after the result is made.
template <class Held, class Made>
Throws<> store_result(Handle<> object, KnownField<Held> field, Throws<Made> result) {
  field.set(object, TRY(result));
  return {};
}

}  // namespace ijen
