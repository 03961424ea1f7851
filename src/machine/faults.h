// Faults that generated code makes on purpose.
#pragma once

#include <csignal>

namespace ijen {

// If the signal is a null check of compiled code or a bus error in an Unsafe access, changes the context so that the
// thread goes on by throwing. Optimized code deoptimizes instead, for any fault of an access that has a frame state.
bool turn_fault_into_exception(const siginfo_t& signal, ucontext_t& context);

}  // namespace ijen
