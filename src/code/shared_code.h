// The ways into a method that are not its own code. They are generated at the start, or come with the boot image.
#pragma once

namespace ijen {

struct SharedEntries {
  const void* interpreter = nullptr;
  const void* interpreter_uncounted = nullptr;  // Does not think of compiling the method.
  const void* interpreter_resume = nullptr;     // Goes on from what the frame says.
  const void* interpreter_attended = nullptr;   // The same, once the instruction has had its attention.
  const void* interpreter_locking = nullptr;  // The same at a method's start, but it first takes the method's monitor.
  const void* native = nullptr;
  // The entry of Continuation.enterSpecial, and the two places in it that a continuation's oldest frame on the stack
  // returns to: its end, or the barrier that thaws more frames. See thread/continuation_entry.h.
  const void* continuation_entry = nullptr;
  const void* continuation_end = nullptr;
  const void* thaw_barrier = nullptr;
  const void* call_from_cpp = nullptr;  // See call_with_slots() in runtime/calls.h.
  // Where a call returns to in the interpreter, for each instruction from invokevirtual to invokedynamic.
  const void* interpreter_returns[5] = {};
};
extern SharedEntries shared_entries;

}  // namespace ijen
