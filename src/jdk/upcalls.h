// The foreign linker's upcalls: C functions that call a method handle.
//
// The Java code runs on top of the frame through which C++ calls Java. So a walk passes from it to whatever called C,
// and a virtual thread is pinned meanwhile.
#pragma once

#include "machine/c_stubs.h"
#include "object/class.h"
#include "thread/handle.h"
#include "thread/thread.h"
#include "thread/throws.h"

namespace ijen {

// An upcall has the method handle in its first slot.
inline constexpr int kSlotsOfUpcallHandle = 1;

// Does the work of an upcall on a running thread, and leaves a failure pending. `method` is the upcall's own.
using UpcallBody = Value (*)(Thread& thread, Method& method, Value* slots);

// Gives the C function, which keeps the handle alive until it is freed.
Throws<int64_t> make_upcall(Thread& thread, Handle<> handle, const CSignature& signature, Method& method,
                            UpcallBody body);
// For a handle whose parameters and result are in those arrays of VMStorage.
Throws<int64_t> make_direct_upcall(Thread& thread, Handle<> handle, Ref<ObjectArray> arguments,
                                   Ref<ObjectArray> results);
// False if there is no such function.
bool free_upcall(Thread& thread, int64_t function);

// For when the linker's stubs have no room.
Thrown raise_full_code_cache(Thread& thread, std::string_view kind_of_stub);

}  // namespace ijen
