// The interpreter, in which every method starts.
//
// It is no loop in C++, but machine code that is generated from the bytecode templates: one *handler* for each opcode.
// A handler does its instruction, reads the next opcode, and jumps through a table to that one's handler. The boot
// image brings the result along, so a usual start generates nothing.
//
// Between instructions the whole operand stack is in the frame. The register kBytecode points at the current
// instruction, in the class file's own bytes, and kFreeSlot at the first free slot of the stack. Both are stored in the
// frame before any call that may look at it. The bytecode is never rewritten: an instruction finds what it was linked
// to in the class's slots, at which kContext points.
//
// Each call of a method and each backward branch counts down the method's `countdown`. When that runs out, the method
// is given to the baseline compiler. Its code has the same frame, so even a running loop moves over with a jump.
#pragma once

namespace ijen {

// Fills the interpreter's part of shared_entries.
void generate_interpreter();

}  // namespace ijen
