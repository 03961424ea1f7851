// The shared routines of stubs.def.
#pragma once

#include "code/shared_code.h"
#include "object/class.h"
#include "thread/thread.h"

namespace ijen {

enum class Stub : uint8_t {
#define SLOW_PATH(id, function) id,
#define STUB(id, generator) id,
#include "machine/stubs.def"
#undef SLOW_PATH
#undef STUB
  Count
};
static_assert(static_cast<int>(Stub::Count) <= Thread::kMaxStubs);

inline const void* address_of(Stub stub) { return Thread::stub_table[static_cast<int>(stub)]; }

// How many words of registers a slow path, and the stub of a site, have saved below their return address.
extern const int kWordsSavedBySlowPath;
extern const int kWordsSavedAtSite;

// Fills Thread::stub_table, Method::first_call_entry, and those of shared_entries that are not the interpreter's.
void generate_stubs();
// The entry of a method whose `primitive` is set. Null if the code cache is full.
const void* generate_handle_primitive(const Method& method);

// The entry of the methods that have a successor. Null if the code cache is full.
const void* generate_forwarding();

// Makes a call that returns to `address` in optimized code go on to the VM. Only at a safepoint.
void patch_return(uint8_t* address);

}  // namespace ijen
