// Loading, as the runtime calls for it.
#pragma once

#include "runtime/class_supplier.h"

namespace ijen {

ClassSupplier& loading_as_class_supplier();

}  // namespace ijen
