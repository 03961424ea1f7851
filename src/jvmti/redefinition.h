// Retransforming classes for the VM's own ends.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "object/class.h"

namespace ijen::jvmti {

// Gives a class's new bytes, or nothing to leave them. It may run Java code, and leaves no exception.
using LastTransformer = std::optional<std::vector<uint8_t>> (*)(Thread& thread, Class& klass, Bytes bytes);

// As RetransformClasses, whose error it gives. From now on `transformer` comes after the agents' in each redefinition
// and retransformation of any class. There can be only one.
int retransform_with(Thread& thread, std::span<Class* const> classes, LastTransformer transformer);

}  // namespace ijen::jvmti
