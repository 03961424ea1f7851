// Chains such as `new StringBuilder().append(a).append(b).toString()`, which is also what every concatenation in a
// class file for Java 8 is.
//
// Such a builder lives only on the operand stack, so nothing can ask for its capacity. Optimized code starts it with
// room for the whole text, which saves growing it.
#pragma once

#include <optional>

#include "classfile/bytecodes.h"

namespace ijen::ir {

// Nothing unless such a chain, with no branch in it, follows the call. That leaves the only reference to the builder.
std::optional<int> likely_length_of_append_chain(const ClassFile& file, Bytes code, Bci constructor_call);

}  // namespace ijen::ir
