// Linking (JVMS 5.4): verification, preparation and the loader constraints of overriding.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

// Links the supertypes first. Afterwards the class has its slots and its constants.
Throws<> link_class(Thread& thread, Class& klass);

// Of a file that is to redefine the class.
Throws<> verify_next_version(Thread& thread, Class& klass, const ClassFile& file);

}  // namespace ijen
