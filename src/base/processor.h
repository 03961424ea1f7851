// What the VM's C++ needs of the processor that it runs on.
//
// The processor's folder defines these in its host/, which the build makes a part of the lowest library.
#pragma once

#include <ucontext.h>
#include <cstdint>
#include <string_view>

namespace ijen {

// Goes in each iteration of a loop that waits for another thread without sleeping. It gives way to a thread that shares
// the core, and saves power.
void spin_pause();

// Starts to fetch a cache line that is about to be written, and to take it from the other cores.
void prefetch_for_writing(const void* address);

// As the JDK spells it, in os.arch.
std::string_view processor_name();
// As Debian spells it, in the names of the directories that hold libraries.
std::string_view multiarch_name();

// Where a thread was when a signal came.
const uint8_t* interrupted_pc(const ucontext_t& context);
uint8_t* interrupted_frame(const ucontext_t& context);

}  // namespace ijen
