// The ways into a method that are not its own code. They are generated at the start, or come with the boot image.
#pragma once

namespace ijen {

struct SharedEntries {
  const void* interpreter = nullptr;
  const void* interpreter_uncounted = nullptr;  // Does not think of compiling the method.
  const void* interpreter_resume = nullptr;     // Goes on from what the frame says.
  const void* interpreter_attended = nullptr;   // The same, once the instruction has had its attention.
  const void* native = nullptr;
  const void* call_from_cpp = nullptr;  // See call_with_slots() in runtime/calls.h.
  // Where a call returns to in the interpreter, for each instruction from invokevirtual to invokedynamic.
  const void* interpreter_returns[5] = {};
};
extern SharedEntries shared_entries;

}  // namespace ijen
