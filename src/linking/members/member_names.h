// java.lang.invoke.MemberName: the JDK's name for a method or a field, and the method handle primitives.
#pragma once

#include "loading/resolve.h"
#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

// Of a resolved MemberName for a method.
inline Method& method_of_member_name(Ref<> member_name) {
  return *Meta<Method>::from_bits(known::MemberName_target.get(member_name));
}

// Of one for a field.
inline Field& field_of_member_name(Ref<> member_name) {
  return *Meta<Field>::from_bits(known::MemberName_target.get(member_name));
}

inline bool is_resolved_member_name(Ref<> member_name) { return known::MemberName_target.get(member_name) != 0; }
RefKind kind_of_member_name(Ref<> member_name);
constexpr bool is_field_kind(RefKind kind) { return kind <= RefKind::PutStatic; }

// Makes the MemberName a resolved one for exactly this method, as a stack frame needs. No safepoint.
void set_member_name(Ref<> member_name, Method& method);

// What MemberName.flags says of the method, apart from how it is called.
int32_t member_flags_of(const Method& method);

// From a java.lang.reflect Method, Constructor or Field. One for a signature-polymorphic method stays unresolved.
Throws<> init_member_name(Thread& thread, Handle<> member_name, Handle<> reflected);
// Fills in a missing name and type.
Throws<> expand_member_name(Thread& thread, Handle<> member_name);
// From its class, name, type and kind, on behalf of `caller` unless that is null. If `speculative`, false takes the
// place of a LinkageError.
Throws<bool> resolve_member_name(Thread& thread, Handle<> member_name, Class* caller, bool imposes_constraints,
                                 bool speculative);

// Resolves as the instruction of that kind would (JVMS 5.4.3.5).
Throws<Method*> resolve_handle_target(Thread& thread, const MemberQuery& query, RefKind kind);

// The declaration of the signature-polymorphic method of that name (JVMS 2.9.3), or null.
Method* find_polymorphic_method(const Class& holder, Name name);
// Which primitive such a declaration is, if any.
HandlePrimitive primitive_of(const Method& polymorphic);

// A Method of MethodHandle whose `primitive` is set, and whose info->argument_slots is as given: with the receiver of
// invokeBasic, or the trailing MemberName of the others. The same one every time; it has no frame and is never freed.
Method& method_handle_primitive(HandlePrimitive primitive, int argument_slots);

// How the error begins when a call finds a method that is static and should not be, or the reverse.
constexpr const char* expected_staticness(bool is_static_call, bool is_virtual_call) {
  if (is_static_call) return "Expected static";
  return is_virtual_call ? "Expecting non-static" : "Expected instance not static";
}

}  // namespace ijen
