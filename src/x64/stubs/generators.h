// The functions that write the stubs. machine/stubs.def says what each stub does.
#pragma once

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

#define SLOW_PATH(id, function)
#define STUB(id, generator) void generator(Assembler& as);
#include "machine/stubs.def"
#undef SLOW_PATH
#undef STUB

// copy_primitives() leaves the stack alone for so many bytes, unless the source starts within the destination. For
// more, the C library's wider moves are worth saving the registers for.
inline constexpr int kLeastBytesWithoutFrame = 4, kMostBytesWithoutFrame = 256;

// What all slow paths share. It calls the SlowPath in rcx.
void call_slow_path(Assembler& as);

// The entries that are not in the thread's table.
void call_from_cpp(Assembler& as);
void first_call(Assembler& as);
void native_entry(Assembler& as);
// Gives the positions of shared_entries.continuation_end and thaw_barrier.
struct ContinuationReturns {
  uint32_t end;
  uint32_t barrier;
};
ContinuationReturns continuation_entry(Assembler& as);
void forward_to_successor(Assembler& as);
void handle_primitive(Assembler& as, HandlePrimitive primitive, int argument_slots);

}  // namespace ijen::x64
