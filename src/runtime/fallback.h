// For the places where the VM does the work of some of the JDK's code, and leaves to that code whatever is unusual.
#pragma once

#include <algorithm>

#include "base/settings.h"
#include "object/known.h"
#include "thread/thread.h"

namespace ijen {

// The code in question may then be anything.
inline bool is_java_base_patched() {
  return std::ranges::any_of(settings.module_patches,
                             [](const ModulePatch& patch) { return patch.module == "java.base"; });
}

inline bool has_security_manager() { return static_cast<bool>(known::System_security.get_static()); }

// Drops the pending exception, and says so, unless it is one that a second attempt need not meet, such as a lack of
// memory or the stopping of the thread.
inline bool drop_repeatable_failure(Thread& thread) {
  if (is_instance(thread.exception, KnownClass::Error) && !is_instance(thread.exception, KnownClass::LinkageError)) {
    return false;
  }
  thread.exception = nullptr;
  return true;
}

}  // namespace ijen
