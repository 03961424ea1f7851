// An agent wraps a native method by putting a prefix before its name, and giving the old name a body in bytecode.
#pragma once

#include <string>
#include <vector>

#include "object/class.h"

namespace ijen::jvmti {

// The name with ever more of the agents' prefixes taken off, or put on.
std::vector<std::string> names_without_prefixes(const Class& holder, std::string_view name);
std::vector<std::string> names_with_prefixes(std::string_view name);

}  // namespace ijen::jvmti
