// The exceptions that optimized code raises for a failed check. They are just those that the other tiers raise.
#pragma once

#include "deoptimization/site_contents.h"

namespace ijen {

// Gives the exception without throwing it. If it cannot be made, the reason is pending. The details are:
//
//   ArrayIndexOutOfBoundsException  the index and the length
//   ClassCastException              the object and the mirror of the wanted class
//   ArrayStoreException             the object
//   NegativeArraySizeException      the length
Throws<Ref<>> make_implicit_error(Thread& thread, const Class& error, SiteValues& details);

}  // namespace ijen
