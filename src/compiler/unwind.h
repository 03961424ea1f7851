// Finding where a pending exception goes: to a handler, or out to the C++ that called Java.
#pragma once

#include "thread/thread.h"

namespace ijen {

struct Resumption {
  uint8_t* frame;
  const void* stack_pointer;
  const void* pc;
  Value value = {};       // For rax.
  size_t image_size = 0;  // So much of the thread's frame_image is first copied to the stack pointer.
};

// Starts at the thread's anchor, and releases the monitors of the frames that it passes. A handler finds the exception
// as its only operand; for C++ it stays pending.
void unwind(Thread& thread, Resumption& resumption);

}  // namespace ijen
