// What each slot of a frame holds at one instruction, for those who show a frame to a program or a debugger.
//
// It does not follow what a subroutine stores, so only the frame's map may say that a slot is safe to read as a
// reference.
#pragma once

#include <vector>

#include "classfile/class_file.h"

namespace ijen {

// A slot is Unset if some path leaves it so, or if two paths disagree. A long or a double is in its Wide slot.
enum class SlotKind : uint8_t { Unset, Narrow, Wide, WideEnd, Reference };

// Of the locals and then the operands, just before the instruction. The code is verified.
std::vector<SlotKind> slot_kinds_at(const ClassFile& file, const MethodInfo& method, Bci bci);

}  // namespace ijen
