// Native memory may be a mapped file that has been cut short, and then touching it raises SIGBUS.
#pragma once

#include "base/function_ref.h"

namespace ijen {

// False if `access` met such a fault. The signal's handler jumps out of it then, so it must own nothing. No safepoint.
bool runs_without_bus_error(FunctionRef<void()> access);

// Of the InternalError that the program gets.
inline constexpr const char* kBusErrorMessage = "a fault occurred in an unsafe memory access operation";

}  // namespace ijen
