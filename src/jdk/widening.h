// Widening primitive conversions (JLS 5.1.2), as reflection applies them.
#pragma once

#include "classfile/basic_type.h"
#include "thread/thread.h"

namespace ijen {

// Only the bits that a `from` has count. Raises IllegalArgumentException if there is no such conversion.
Throws<Value> widen(Thread& thread, BasicType from, Value value, BasicType to);

// The same for the value in a box. Null and other objects raise that too.
Throws<Value> unbox_as(Thread& thread, Ref<> box, BasicType to);

[[gnu::cold]] Thrown raise_argument_mismatch(Thread& thread);

}  // namespace ijen
