// The errors of a call that finds no method to run (JVMS 5.4.6 and 6.5), in the words that HotSpot has.
#pragma once

#include "library/version.h"
#include "object/dispatch.h"
#include "thread/throws.h"

namespace ijen {

// After select_method() gave null: the error that HotSpot raises.
Thrown raise_selection_error(Thread& thread, Class& receiver, Method& resolved, bool through_interface = false);
// For a class that inherits two default methods.
// Before JDK 25, HotSpot's invokeinterface reports conflicting default methods as an AbstractMethodError.
inline bool names_conflicting_defaults(bool through_interface) {
  return !through_interface || known::jdk_version >= 25;
}

Thrown raise_conflict(Thread& thread, const InterfaceMethods& candidates);

// The ways in which such messages name a method: "'void p.Holder.name(int)'", and "void name(int)".
std::string quoted_method(const Class& holder, Name name, Name descriptor);
std::string method_without_holder(const Method& method);

}  // namespace ijen
