// Making objects. Nothing here initializes a class or runs a constructor.
#pragma once

#include <span>

#include "heap/heap.h"
#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

Throws<Ref<>> new_instance(Thread& thread, Class& klass, Placement placement = Placement::Young);
// Loads and initializes the class first.
Throws<Ref<>> new_instance(Thread& thread, KnownClass id);

// A negative or excessive length raises what the bytecodes raise.
Throws<Ref<Array>> new_array(Thread& thread, Class& array_class, int32_t length,
                             Placement placement = Placement::Young);
// A smaller array may come from a TLAB, which is zeroed as a whole.
inline constexpr size_t kLargeArraySize = 32 * KiB;
// For an array whose first `filled` elements are sure to be written before anything reads them. A
// large one of a primitive type has whatever the memory held in their place.
Throws<Ref<Array>> new_array_to_fill(Thread& thread, Class& array_class, int32_t length, int32_t filled);
Throws<Ref<Array>> new_primitive_array(Thread& thread, BasicType element, int32_t length);
Throws<Ref<ObjectArray>> new_object_array(Thread& thread, Class& element, int32_t length);
Throws<Ref<ObjectArray>> new_object_array(Thread& thread, KnownClass element, int32_t length);
Throws<Ref<ByteArray>> new_byte_array(Thread& thread, Bytes content);
Throws<Ref<Array>> new_multi_array(Thread& thread, Class& array_class, std::span<const int32_t> lengths);

// Has the JDK call its finalize() once it is unreachable.
Throws<> register_finalizer(Thread& thread, Handle<> object);

// Object.clone, with its checks.
Throws<Ref<>> clone_object(Thread& thread, Handle<> original);

KnownClass box_class(BasicType type);  // Of a primitive type.
// A fresh box, as reflection makes; a reference is given back as it is, and void gives null.
Throws<Ref<>> box(Thread& thread, BasicType type, Value value);
// The primitive type that the object boxes, or Reference.
BasicType boxed_type(Ref<> object);
Value unbox(Ref<> box);

}  // namespace ijen
