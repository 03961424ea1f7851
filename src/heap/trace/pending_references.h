// The references that collections have cleared. They wait for the Reference Handler, linked through `discovered`.
#pragma once

#include "object/ref.h"
#include "thread/thread.h"

namespace ijen::heap {

Ref<> take_pending_references();
bool has_pending_references();
void wait_for_pending_references(Thread& thread);

}  // namespace ijen::heap
