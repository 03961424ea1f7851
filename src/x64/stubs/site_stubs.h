// The stubs through which optimized code asks the VM for help, and leaves for other frames.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

inline const Address kAnchorFrame = qword[thread_field(offsetof(Thread, anchor) + offsetof(Anchor, frame))];
inline const Address kAnchorReturn = qword[thread_field(offsetof(Thread, anchor) + offsetof(Anchor, return_address))];

// Goes on as the Resumption at the stack pointer says.
void resume(Assembler& as);

}  // namespace ijen::x64
