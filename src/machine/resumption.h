// Where a stub goes on when the VM has changed the frames, and a plain return would be wrong.
#pragma once

#include "machine/stubs.h"

namespace ijen {

struct Resumption {
  uint8_t* frame;
  const void* stack_pointer;
  const void* pc;
  Value value = {};       // For the result register.
  size_t image_size = 0;  // So much of the thread's frame_image is first copied to the stack pointer.
};

// Leaves C++ for good, without running any destructor.
[[noreturn]] inline void resume_at(Thread& thread, const Resumption& resumption) {
  using Resume = void (*)(Thread*, const Resumption*);
  reinterpret_cast<Resume>(const_cast<void*>(address_of(Stub::Resume)))(&thread, &resumption);
  __builtin_unreachable();
}

// Goes on as if the call at the anchor had returned.
inline Resumption returning_to(Anchor anchor, Value result = {}) {
  return {anchor.frame, anchor.return_address + 1, *anchor.return_address, result};
}

// Goes on as if the call at the anchor had thrown the pending exception.
inline Resumption throwing_at(Anchor anchor) {
  return {anchor.frame, anchor.return_address, address_of(Stub::Rethrow)};
}

}  // namespace ijen
