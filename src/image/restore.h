// Starting from the boot image. The class library then starts as it always does, and finds most of its work done.
#pragma once

#include "image/audit.h"
#include "thread/thread.h"

namespace ijen::image {

// After the heap is made, and before any class or code. Does nothing if no image can serve.
void restore();
bool is_restored();

// These two do nothing without an image. The second comes after System.initPhase2.
Throws<> renew_classes(Thread& thread, Step step);
Throws<> add_to_module_graph(Thread& thread);

}  // namespace ijen::image
