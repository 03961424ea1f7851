// The stubs of debuggable code, and the calls that go through them. See debugging/attention.h.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

// Of the method rbx.
void call_method(Assembler& as);
void jump_to_method(Assembler& as);

void attend_to_frame(Assembler& as);
void enter_method(Assembler& as);
void enter_vital_method(Assembler& as);
void enter_given_method(Assembler& as);

}  // namespace ijen::x64
