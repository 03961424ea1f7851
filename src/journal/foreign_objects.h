// Reading the objects of other programs, by the names of library/other_programs.h. No Java code runs for it.
#pragma once

#include "object/ref.h"

namespace ijen {

// Whether a class loader has a field that marks it as closed.
bool says_it_is_closed(Ref<> loader);
// The cause of a throwable that does not use Throwable's field for it, or null.
Ref<> cause_in_own_field(Ref<> throwable);

}  // namespace ijen
