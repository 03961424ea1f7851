// Which methods are overridden, so that optimized code can call the others directly.
#pragma once

#include "object/class.h"

namespace ijen {

// As the class is linked, after its superclass and before it can have an instance.
void mark_overridden_methods(Thread& thread, Class& klass);

}  // namespace ijen
