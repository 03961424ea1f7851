// Access control (JVMS 5.4.4) and nests.
#pragma once

#include <string>

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// Raises IllegalAccessError unless `from` may use `target`.
Throws<> check_class_access(Thread& thread, Class& from, Class& target);

// A class whose claim does not hold is its own host. Only a VirtualMachineError gets through.
Throws<Class*> nest_host_of(Thread& thread, Class& klass);

// For the end of an error message: "A and B are in module java.base of loader 'bootstrap'", or a clause for each.
std::string describe_origins(Class& first, Class& second);

}  // namespace ijen
