// The table of functions behind java.lang.management.
#include "base/fatal.h"
#include "jdk/entry.h"

namespace ijen {

IJEN_EXPORT void* JVM_GetManagement(jint /*version*/) { not_built("JVM_GetManagement"); }

}  // namespace ijen
