// Resolving loadable constants and linked calls (JVMS 5.4.3.5 and 5.4.3.6).
#pragma once

#include "object/class.h"
#include "object/constant_pool.h"
#include "thread/handle.h"

namespace ijen {

// Any loadable entry as an object: a number is boxed, and a Class gives its mirror. The result for a String, a
// MethodType, a MethodHandle or a Dynamic is kept in the class's constants, where generated code finds it; but a
// dynamic constant that is null or primitive must leave its place there null, and is kept elsewhere.
Throws<Ref<>> resolve_constant(Thread& thread, ConstantPool from, PoolIndex index);

// Each links a call once: it stores the appendix, if there is one, in the class's constants, and then the method in
// `direct` of the call's slot. It gives that method, or raises the error that the first attempt raised.
Throws<Method*> link_call_site(Thread& thread, Method& caller, Bci invokedynamic);
Throws<Method*> link_polymorphic_call(Thread& thread, ConstantPool from, PoolIndex method_ref);

}  // namespace ijen
