// The frame that the interpreter, baseline code and native methods share. Offsets are from the frame's base, which
// generated code keeps in the frame register.
//
//   +8  return address
//    0  the caller's base
//   -8  the Method, and above it the context: the class's slots, or baseline code's cells
//  -16  the interpreter's place in the bytecode
//  -24  the interpreter's ClassFile
//  -28  in debuggable code, what attention the frame needs
//  -32  the interpreter's next free operand slot, as an offset from the base
//  -40  slot 0, slot 1, ...: the local variables, then the operand stack from its bottom
//
// A long or a double is in the first of its two slots. Since both tiers use one layout, a running loop moves from the
// interpreter to baseline code with a jump.
#pragma once

#include "base/bits.h"
#include "classfile/class_file.h"

namespace ijen::frame {

inline constexpr int kReturnAddress = 8;
inline constexpr int kMethod = -8;
inline constexpr int kContext = -4;
inline constexpr int kBytecode = -16;
inline constexpr int kClassFile = -24;
inline constexpr int kAttention = -28;
inline constexpr int kFreeSlot = -32;
inline constexpr int kFirstSlot = -40;
inline constexpr int kSlotSize = 8;
// Of the stack pointer at a call.
inline constexpr int kAlignment = 16;

constexpr int slot_offset(FrameSlot slot) { return kFirstSlot - kSlotSize * slot; }

// The slot of the operand that has `depth` slots of the operand stack below it.
constexpr FrameSlot operand_slot(const MethodInfo& method, int depth) { return FrameSlot{method.max_locals + depth}; }
// From the base to the stack pointer. There is one slot to spare, for the appendix of a linked call.
constexpr int size_for(int slots) { return align_up(-slot_offset(FrameSlot{slots}), kAlignment); }
constexpr int size_of(const MethodInfo& method) { return size_for(method.max_locals + method.max_stack); }

// The frame of the stub through which C++ calls Java keeps the thread's previous Anchor here.
inline constexpr int kSavedAnchor = -16;

// On every processor, the operand stack has so many general registers. A call into the VM saves them below its return
// address, in the order of their numbers.
inline constexpr int kSavedRegisters = 6;

}  // namespace ijen::frame
