// Method selection (JVMS 5.4.6), remembered in vtables and itables that start empty.
#pragma once

#include "object/class.h"

namespace ijen {

// The method that a virtual or interface call of `resolved` runs on an instance of `receiver`. Null if the call must
// fail: `receiver` lacks the interface, or selection finds nothing, an abstract method, conflicting default methods or,
// for an interface's method, one that is not public. It never reaches a safepoint, so generated code calls it with
// arguments in registers.
Method* select_method(Class& receiver, Method& resolved);

// The steps of selection, for those who check a class or must say why a call failed.

// What `receiver` or a superclass declares that overrides `resolved`, perhaps `resolved` itself. It may be abstract.
// Null only for an interface's method.
Method* find_override(Class& receiver, Method& resolved);

// The maximally specific superinterface methods of a class (JVMS 5.4.3.3).
struct InterfaceMethods {
  Method* abstract = nullptr;  // Any one of them.
  Method* concrete = nullptr;
  Method* rival = nullptr;  // A second that is concrete.

  Method* only_concrete() const { return rival == nullptr ? concrete : nullptr; }
  Method* any() const { return concrete != nullptr ? concrete : abstract; }
};
InterfaceMethods find_interface_methods(Class& klass, Name name, Name descriptor);

// What the classes alone offer, before any superinterface. An interface takes only Object's public instance methods.
Method* lookup_in_superclasses(Class& holder, Name name, Name descriptor, bool skips_static);
// Method lookup (JVMS 5.4.3.3 and 5.4.3.4), with no checks. Null if there is none.
Method* lookup_method(Class& holder, Name name, Name descriptor);

}  // namespace ijen
