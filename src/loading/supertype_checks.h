// Whether a class may have the supertypes that it names (JVMS 5.3.5, steps 3 and 4).
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// `draft` is as for build_class(), but without its interfaces.
Throws<> check_superclass(Thread& thread, Class& draft, Class& super);
Throws<> check_superinterface(Thread& thread, Class& draft, Class& interface);

}  // namespace ijen
