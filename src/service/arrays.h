// Arrays of the management classes, which nothing else in the VM knows.
#pragma once

#include <string_view>

#include "loading/load.h"
#include "runtime/allocation.h"

namespace ijen::service {

// `element` names a class of the boot loader. The handle is in the innermost scope.
inline Throws<Handle<ObjectArray>> new_rooted_array(Thread& thread, KnownClass element, size_t length) {
  Class* klass = TRY(known_class(thread, element));
  return make_handle(thread, TRY(new_object_array(thread, *klass, static_cast<int32_t>(length))));
}

}  // namespace ijen::service
