// Making objects and calling methods through reflection.
#pragma once

#include "object/class.h"
#include "thread/handle.h"

namespace ijen {

// Initializes the class and runs no constructor. Raises InstantiationException if the class can have no instances.
Throws<Ref<>> instantiate(Thread& thread, Class& klass);

}  // namespace ijen
