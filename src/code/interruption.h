// Where a thread stood when a signal came. The processor's folder defines these functions, which are safe in a handler.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <optional>

namespace ijen {

struct Interruption {
  const uint8_t* pc;
  uint8_t* stack_pointer;
  uint8_t* frame;
  bool is_at_call = false;  // `pc` is a return address, which lies just below the stack pointer.
  // The registers kCallee and kBytecode, whatever they hold.
  uintptr_t callee = 0;
  const uint8_t* bytecode = nullptr;
};

Interruption interruption_of(const ucontext_t& context);

// For the handler of a signal that has come in C or C++: where generated code has called that. Nothing if none has, or
// if a function on the way has no tables for unwinding.
std::optional<Interruption> unwind_to_generated_code();

// For an instruction of generated code that builds a frame or comes after its end, so that the frame register is still
// or again the caller's: where the return address is. Null for any other instruction.
const uint8_t** return_address_outside_frame(const Interruption& at);

}  // namespace ijen
