// Two methods of the JDK do more than their bytecode says. Object.<init> registers an object that has a finalizer, and
// under SATB marking, Reference.get shows the collector the referent. Their intrinsics do only that.
//
// When an agent has changed such a method or a debugger watches it, each call goes to the VM, which does that duty and
// has the bytecode interpreted. Generated code has Object.<init> inline, and is sent to the VM by a trait of the class.
#pragma once

#include "object/class.h"
#include "thread/handle.h"

namespace ijen::debugging {

// For an object whose class has one of the traits kConstructsInVm, or on a thread that a debugger is stepping.
Throws<> run_object_constructor(Thread& thread, Handle<> object);

// For a call of either method.
Throws<Value> run_vital_method(Thread& thread, Method& method, Handle<> receiver);

// At a safepoint, after an agent or a debugger has marked methods.
void review_object_constructor();

}  // namespace ijen::debugging
