// A digest of what methods do, which stays the same when their class is compiled anew with other changes.
//
// It covers each instruction with its constants spelled out, the handlers, and whether a method is static, native or
// synchronized. It leaves out the numbering of the constant pool, the length of instructions and all debug information.
#pragma once

#include "classfile/class_file.h"

namespace ijen {

// Of the methods whose names are wanted, with all of this class that they lead to: the methods that they call or make
// handles of, and the initializer if they read a static field.
Digest digest_of_code(const ClassFile& file, FunctionRef<bool(std::string_view method_name)> is_wanted);

}  // namespace ijen
