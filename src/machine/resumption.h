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

// Goes on as if the call at the anchor had thrown the pending exception.
inline Resumption throwing_at(Anchor anchor) {
  return {anchor.frame, anchor.return_address, address_of(Stub::Rethrow)};
}

}  // namespace ijen
