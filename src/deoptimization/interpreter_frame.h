// Turning a frame of another tier into one of the interpreter.
#pragma once

#include "object/class.h"

namespace ijen {

// Writes the words that say where the interpreter is. The locals and the operands are the caller's to write.
void make_interpreter_frame(uint8_t* base, Method& method, Bci bci, int operand_depth);

}  // namespace ijen
