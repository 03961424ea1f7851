// Resolving references to classes, fields and methods (JVMS 5.4.3).
//
// `from` is linked, except that resolve_class works on any loaded class. A result is kept in `resolved` of the
// reference's slot, and a failure is remembered where the specification says so. Nothing here initializes a class.
#pragma once

#include "object/class.h"
#include "object/constant_pool.h"
#include "thread/thread.h"

namespace ijen {

Throws<Class*> resolve_class(Thread& thread, ConstantPool from, PoolIndex index);
Throws<Field*> resolve_field(Thread& thread, ConstantPool from, PoolIndex index);
// A MethodRef that is not signature polymorphic, or an InterfaceMethodRef.
Throws<Method*> resolve_method(Thread& thread, ConstantPool from, PoolIndex index);

// The method that an invokespecial in `from` runs (JVMS 6.5), with the checks of that instruction: `resolved` is not
// static, a constructor is declared in `referenced`, and the result is not abstract.
Throws<Method*> select_special(Thread& thread, Class& from, Class& referenced, Method& resolved);

// What resolution does once it has the class, for references that are not in a pool. A null `from` skips the checks.
struct MemberQuery {
  Class* from;
  Class& referenced;
  Name name;
  Name descriptor;
  bool checks_access = true;
  bool imposes_constraints = true;
};
Throws<Field*> resolve_field(Thread& thread, const MemberQuery& query);
Throws<Method*> resolve_method(Thread& thread, const MemberQuery& query, bool expects_interface);
// As select_special(), for a caller that is trusted and so has no superclass to start from.
Throws<Method*> check_special(Thread& thread, Class& referenced, Method& resolved);

// Field lookup alone (JVMS 5.4.3.2), without checks or safepoints; null if there is none. `holder` may be an interface.
Field* lookup_field(Class& holder, Name name, Name descriptor);

}  // namespace ijen
