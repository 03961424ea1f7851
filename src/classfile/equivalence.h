// Comparing methods of two class files, whose constant pools may be in any order.
#pragma once

#include "base/function_ref.h"
#include "classfile/class_file.h"

namespace ijen {

// Whether a member's name in the first file and one in the second stand for the same thing.
using NameMatch = FunctionRef<bool(Name first, Name second)>;

// Whether they have the same instructions at the same places, with the same constants and handlers.
bool have_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                    const MethodInfo& second_method);
bool have_same_code(const ClassFile& first, const MethodInfo& first_method, const ClassFile& second,
                    const MethodInfo& second_method, NameMatch names_match);

}  // namespace ijen
