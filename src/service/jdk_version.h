// The version of the class library, which has it as a constant and not among the VM's properties.
#pragma once

#include <string>

#include "object/known.h"
#include "runtime/strings.h"

namespace ijen::service {

// Empty until System.initPhase1 has run. The caller is a running thread; there is no safepoint.
inline std::string jdk_version() {
  const Class* properties = loaded_class(KnownClass::VersionProps);
  if (properties == nullptr || !properties->is_initialized()) return {};
  const Ref<> version = known::VersionProps_java_version.get_static();
  return version ? to_utf8(version) : "";
}

}  // namespace ijen::service
