// What the passes need to know of the processor. Its back end defines this.
#pragma once

namespace ijen::ir {

// Whether other threads always see a thread's stores in the order in which it made them.
bool target_keeps_stores_in_order();

}  // namespace ijen::ir
