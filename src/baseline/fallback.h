// Where a method goes when its code is taken away.
#pragma once

#include "object/class.h"

namespace ijen {

// How many calls and back edges a method is interpreted for.
int16_t first_countdown();

// If that is still its entry, the method goes back to the best code that it has left.
void withdraw_entry(Method& method, const void* entry);

}  // namespace ijen
