// The shared routines of stubs.def, and the ways into a method that are not its own code.
#pragma once

#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

enum class Stub : uint8_t {
#define SLOW_PATH(id, function) id,
#define STUB(id, generator) id,
#include "compiler/stubs.def"
#undef SLOW_PATH
#undef STUB
  Count
};
static_assert(static_cast<int>(Stub::Count) <= Thread::kMaxStubs);

inline const void* address_of(Stub stub) { return Thread::stub_table[static_cast<int>(stub)]; }

struct SharedEntries {
  const void* interpreter = nullptr;
  const void* interpreter_uncounted = nullptr;  // Does not think of compiling the method.
  const void* interpreter_resume = nullptr;     // Goes on from what the frame says.
  const void* interpreter_attended = nullptr;   // The same, once the instruction has had its attention.
  const void* native = nullptr;
  // Where a call returns to in the interpreter, for each instruction from invokevirtual to invokedynamic.
  const void* interpreter_returns[5] = {};
};
extern SharedEntries shared_entries;

// Fills Thread::stub_table, call_stub, Method::first_call_entry and shared_entries.native.
void generate_stubs();
// Fills the rest of shared_entries.
void generate_interpreter();
// The entry of a method whose `primitive` is set. Null if the code cache is full.
const void* generate_handle_primitive(const Method& method);

// The entry of the methods that have a successor. Null if the code cache is full.
const void* generate_forwarding();

// Makes a call that returns to `address` in optimized code go on to the VM. Only at a safepoint.
void patch_return(uint8_t* address);

}  // namespace ijen
