// Checks that the rules of library/image_audit.def hold for this JDK, whose updates nobody has audited.
#pragma once

#include "image/object_copy.h"

namespace ijen::image {

// An object that a static field held, and that its class will make anew.
struct Dropped {
  const Field* field;
  Ref<> object;
};

// After the statics have been cleared. No image is made unless it is empty.
std::vector<std::string> find_faults(const ObjectCopy& copy, std::span<const Dropped> dropped);

}  // namespace ijen::image
