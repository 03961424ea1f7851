// java.lang.invoke.MemberName: the JDK's name for a method or a field, and the method handle primitives.
#pragma once

#include "object/known.h"
#include "thread/handle.h"

namespace ijen {

// Of a resolved MemberName for a method.
inline Method& method_of_member_name(Ref<> member_name) {
  return *Meta<Method>::from_bits(known::MemberName_target.get(member_name));
}

// Makes the MemberName a resolved one for exactly this method, as a stack frame needs. No safepoint.
void set_member_name(Ref<> member_name, Method& method);

// A Method of MethodHandle whose `primitive` is set, and whose info->argument_slots is as given: with the receiver of
// invokeBasic, or the trailing MemberName of the others. The same one every time; it has no frame and is never freed.
Method& method_handle_primitive(HandlePrimitive primitive, int argument_slots);

}  // namespace ijen
