// Comparing methods of two class files, whose constant pools may be in any order.
#pragma once

#include "classfile/class_file.h"

namespace ijen {

// Whether they have the same instructions at the same places, with the same constants and handlers.
bool have_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                    const MethodInfo& second_method);

}  // namespace ijen
