// Access control (JVMS 5.4.4) and nests.
#pragma once

#include <string>

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// Raises IllegalAccessError unless `from` may use `target`.
Throws<> check_class_access(Thread& thread, Class& from, Class& target);

// For a supertype of a class that is being defined.
bool may_extend(Class& from, Class& supertype);
// Why the modules keep `from` away from a public class, as an error message; empty if they do not.
std::string module_refusal(Thread& thread, Class& from, Class& target);

// The same for a member that was found through `referenced`.
Throws<> check_field_access(Thread& thread, Class& from, Class& referenced, Field& field);
Throws<> check_method_access(Thread& thread, Class& from, Class& referenced, Method& method);

// A class whose claim does not hold is its own host. Only a VirtualMachineError gets through.
Throws<Class*> nest_host_of(Thread& thread, Class& klass);

// For the end of an error message: "A and B are in module java.base of loader 'bootstrap'", or a clause for each.
std::string describe_origins(Class& first, Class& second);
// The clause for one class; the second adds the parent of a loader that is not built in.
std::string describe_origin(Class& klass);
std::string describe_origin_and_parent(Class& klass);

}  // namespace ijen
