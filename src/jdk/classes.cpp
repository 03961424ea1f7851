// The natives of Class that ask about the class itself.
#include "jdk/builtins.h"
#include "jdk/exports.h"
#include "jdk/object_arrays.h"
#include "jdk/reflection.h"
#include "jdk/trace_elements.h"
#include "runtime/allocation.h"
#include "runtime/backtrace.h"
#include "runtime/exceptions.h"

namespace ijen {
namespace {

bool is_interface(Thread& /*thread*/, Class& klass) { return klass.is_interface(); }
bool is_array(Thread& /*thread*/, Class& klass) { return klass.is_array(); }
bool is_primitive_class(Thread& /*thread*/, Class& klass) { return klass.is_primitive(); }
bool is_hidden(Thread& /*thread*/, Class& klass) { return klass.has(trait::kHidden); }
bool is_record(Thread& /*thread*/, Class& klass) { return klass.has(trait::kRecord); }

bool has_instance(Thread& /*thread*/, Class& klass, Handle<> object) {
  return object && !klass.is_primitive() && object->klass().is_subtype_of(klass);
}

Throws<bool> is_assignable_from(Thread& thread, Class& klass, Class* other) {
  if (other == nullptr) return raise(thread, JavaError::NullPointer);
  return klass.is_primitive() || other->is_primitive() ? other == &klass : other->is_subtype_of(klass);
}

Class* superclass(Thread& /*thread*/, Class& klass) { return klass.is_interface() ? nullptr : klass.super.get(); }

Throws<Ref<>> interfaces(Thread& thread, Class& klass) {
  if (klass.is_array()) {
    Class* const of_arrays[] = {loaded_class(KnownClass::Cloneable), loaded_class(KnownClass::Serializable)};
    return mirror_array(thread, of_arrays);
  }
  return build_array(thread, KnownClass::Class, klass.interface_count,
                     [&](size_t i) { return klass.interfaces()[i]->mirror; });
}

int32_t access_flags(Thread& /*thread*/, Class& klass) { return klass.flags; }

int32_t modifiers(Thread& /*thread*/, Class& klass) { return klass.modifiers; }

// A primitive type counts as new. The JDK asks about an array's elements instead of the array.
int32_t class_file_version(Thread& /*thread*/, Class& klass) {
  if (klass.file == nullptr) return known::newest_class_file_version();
  return klass.file->minor_version() << 16 | klass.file->major_version();
}

Throws<Ref<>> signers(Thread& thread, Class& klass) {
  const Handle<> kept = make_handle(thread, known::Class_signers.get(klass.mirror));
  if (!kept) return nullptr;
  return clone_object(thread, kept);
}

void set_signers(Thread& /*thread*/, Class& klass, Handle<ObjectArray> signers) {
  if (klass.file != nullptr) known::Class_signers.set(klass.mirror, signers);
}

Throws<Ref<>> protection_domain(Thread& thread, Class* klass) {
  if (klass == nullptr) return raise(thread, JavaError::NullPointer);
  return known::Class_protectionDomain.get(klass->mirror);
}

Throws<Ref<>> signature(Thread& thread, Class& klass) {
  if (klass.file == nullptr) return nullptr;
  return generic_signature(thread, klass, klass.file->attributes());
}

Throws<Ref<>> class_attribute(Thread& thread, Class& klass, std::string_view name) {
  if (klass.file == nullptr) return nullptr;
  return attribute_bytes(thread, klass, klass.file->attributes(), name);
}

Throws<Ref<>> annotations(Thread& thread, Class& klass) {
  return class_attribute(thread, klass, "RuntimeVisibleAnnotations");
}

Throws<Ref<>> type_annotations(Thread& thread, Class& klass) {
  return class_attribute(thread, klass, "RuntimeVisibleTypeAnnotations");
}

constexpr BuiltinRow kClassNatives[] = {
    builtin<KnownMethod::Class_registerNatives, no_effect>,
    builtin<KnownMethod::Class_initClassName, class_name_string>,
    builtin<KnownMethod::Class_isInterface, is_interface>,
    builtin<KnownMethod::Class_isArray, is_array>,
    builtin<KnownMethod::Class_isPrimitive, is_primitive_class>,
    builtin<KnownMethod::Class_isHidden, is_hidden>,
    builtin<KnownMethod::Class_isRecord0, is_record>,
    builtin<KnownMethod::Class_isInstance, has_instance>,
    builtin<KnownMethod::Class_isAssignableFrom, is_assignable_from>,
    builtin<KnownMethod::Class_getSuperclass, superclass>,
    builtin<KnownMethod::Class_getInterfaces0, interfaces>,
    builtin<KnownMethod::Class_getModifiers, modifiers>,
    builtin<KnownMethod::Class_getClassAccessFlagsRaw0, access_flags>,
    builtin<KnownMethod::Class_getClassFileVersion0, class_file_version>,
    builtin<KnownMethod::Class_getSigners, signers>,
    builtin<KnownMethod::Class_setSigners, set_signers>,
    builtin<KnownMethod::Class_getProtectionDomain0, protection_domain>,
    builtin<KnownMethod::Class_getGenericSignature0, signature>,
    builtin<KnownMethod::Class_getRawAnnotations, annotations>,
    builtin<KnownMethod::Class_getRawTypeAnnotations, type_annotations>,
    builtin<KnownMethod::Reflection_getClassAccessFlags, access_flags>,
};

}  // namespace

BuiltinTable class_natives() { return kClassNatives; }

EXPORT(JVM_InitClassName, class_name_string, 1)
EXPORT(JVM_IsInterface, is_interface, 1)
EXPORT(JVM_IsArrayClass, is_array, 1)
EXPORT(JVM_IsPrimitiveClass, is_primitive_class, 1)
EXPORT(JVM_IsHiddenClass, is_hidden, 1)
EXPORT(JVM_IsRecord, is_record, 1)
EXPORT(JVM_GetClassInterfaces, interfaces, 1)
EXPORT(JVM_GetClassModifiers, modifiers, 1)
EXPORT(JVM_GetClassAccessFlags, access_flags, 1)
EXPORT(JVM_GetClassFileVersion, class_file_version, 1)
EXPORT(JVM_GetClassSigners, signers, 1)
EXPORT(JVM_SetClassSigners, set_signers, 2)
EXPORT(JVM_GetProtectionDomain, protection_domain, 1)
EXPORT(JVM_GetClassSignature, signature, 1)
EXPORT(JVM_GetClassAnnotations, annotations, 1)
EXPORT(JVM_GetClassTypeAnnotations, type_annotations, 1)

}  // namespace ijen
