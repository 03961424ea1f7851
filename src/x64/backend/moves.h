// The instructions for the register allocator's moves.
#pragma once

#include "optimizer/backend/machine_ir.h"
#include "x64/assembler/assembler.h"
#include "x64/backend/literals.h"

namespace ijen::x64 {

// It may change xmm1, and the flags unless it `keeps_flags`.
void write_move(Assembler& as, Literals& literals, const mir::Move& move, const mir::Value& value, bool keeps_flags);

}  // namespace ijen::x64
