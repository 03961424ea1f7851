// The objects of java.lang.reflect that stand for fields, methods and constructors.
#pragma once

#include "object/class.h"
#include "object/constant_pool.h"
#include "thread/handle.h"

namespace ijen {

// Each is a fresh object, and the caller keeps the member's class alive. A method gives a Method or a Constructor.
Throws<Ref<>> reflect_method(Thread& thread, Method& method);
Throws<Ref<>> reflect_field(Thread& thread, Field& field);

Method& method_of_reflected(Ref<> executable);
Field& field_of_reflected(Ref<> field);

// Whether the field is a final one that not even reflection may write.
bool is_trusted_final(const Field& field);

// The bytes of one of the class's attributes of annotations, or null if the table has none of that name.
Throws<Ref<ByteArray>> attribute_bytes(Thread& thread, ConstantPool pool, AttributeTable table, std::string_view name);
// The Signature attribute as a string, or null.
Throws<Ref<>> generic_signature(Thread& thread, ConstantPool pool, AttributeTable table);

}  // namespace ijen
