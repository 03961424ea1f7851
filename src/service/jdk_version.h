// The version of the class library, which has it as a constant and not among the VM's properties.
#pragma once

#include <string>

#include "loading/loader.h"
#include "runtime/strings.h"

namespace ijen::service {

// Empty until System.initPhase1 has run. The caller is a running thread; there is no safepoint.
inline std::string jdk_version() {
  const Class* properties = Loader::boot().find(Name("java/lang/VersionProps"));
  if (properties == nullptr || !properties->is_initialized()) return {};
  const Field* field = properties->declared_field(Name("java_version"), Name("Ljava/lang/String;"));
  return field != nullptr ? to_utf8(properties->mirror->get<Ref<>>(field->offset)) : "";
}

}  // namespace ijen::service
