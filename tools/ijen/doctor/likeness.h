// Whether two class files say the same, though another compiler or other options have written them.
#pragma once

#include "classfile/class_file.h"

namespace ijen::doctor {

// It compares supertypes, members, constants and code. The order of the pool, the version and attributes do not count.
bool are_alike(const ClassFile& one, const ClassFile& other);

}  // namespace ijen::doctor
