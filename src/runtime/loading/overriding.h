// Which methods are overridden, so that optimized code can call the others directly.
#pragma once

#include "object/class.h"

namespace ijen {

// Returns once no code relies on the method being final any more.
using OverriddenHook = void (*)(Thread& thread, Method& method);
inline constinit OverriddenHook when_assumed_final_is_overridden = nullptr;

// As the class is linked, after its superclass and before it can have an instance.
void mark_overridden_methods(Thread& thread, Class& klass);

}  // namespace ijen
