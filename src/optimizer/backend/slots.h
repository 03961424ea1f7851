// Lays out the frame's slots.
//
// Values that are never alive at the same time share a slot. A phi shares one with its inputs where it can, so that a
// variable which stays in the frame is not copied on each edge. The slots that are used most lie nearest to the frame's
// base, where their addresses are shortest.
#pragma once

#include "optimizer/backend/liveness.h"
#include "optimizer/backend/machine_ir.h"

namespace ijen::mir {

// Gives a slot to each value that has kOwnSlot, and makes the frame large enough.
void lay_out_slots(Function& function, const Liveness& liveness);

}  // namespace ijen::mir
