// The adaptations between a functional interface's types and those of a lambda's body, as the documentation of
// LambdaMetafactory has them. No type here is void.
#pragma once

#include "classfile/class_writer.h"
#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// `may_cast` allows what must be checked when the lambda is called.
Throws<bool> is_adaptable(Thread& thread, Class& from, Class& to, bool may_cast);

// For the value on top of the stack, which is cast to `checked` first if both are references.
void write_adaptation(MethodWriter& code, Class& from, Class& checked, Class& to);

// Nothing for a reference.
void write_boxing(MethodWriter& code, BasicType type);

}  // namespace ijen
