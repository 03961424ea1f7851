// The message of a NullPointerException that the VM raised (JEP 358): what failed, and which expression was null.
#pragma once

#include <optional>
#include <string>

#include "classfile/class_file.h"

namespace ijen {

// In modified UTF-8. Absent if the instruction at `bci` dereferences nothing, as when the program made the exception.
// The caller leaves out hidden and native top frames, which get no message.
std::optional<std::string> describe_null_pointer(const ClassFile& file, const MethodInfo& method, Bci bci);

}  // namespace ijen
