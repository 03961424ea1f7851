// Taking code out of use when classes are redefined.
//
// Frames of the interpreter and of baseline code go on with the version that they have. Optimized code that holds any
// of the old bytecode is invalidated. Whatever else points at an old method is left alone, since its entry passes the
// call on.
#pragma once

#include <span>

#include "object/class.h"

namespace ijen {

// Before the safepoint. False if the code cache is full.
bool prepare_superseding();
// At the safepoint, once the classes have their new versions.
void supersede_code(std::span<Class* const> classes);

// At a safepoint, for a native method of the JDK that is bound anew. No intrinsic stands for it from then on, and its
// next call looks for its body again.
void withdraw_built_in(Method& native);

}  // namespace ijen
