// The explanations of references that do not link. They look into the jars.
#pragma once

#include "explain/explanation.h"

namespace ijen::explain {

std::string explain_missing_class(const Fault& fault, const Surroundings& surroundings);
// For a missing member, and for an incompatible change.
std::string explain_wrong_version(const Fault& fault, const Surroundings& surroundings);

}  // namespace ijen::explain
