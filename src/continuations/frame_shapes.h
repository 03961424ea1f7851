// What freezing needs to know of a frame, and a cache of that by return address.
//
// Finding a frame's references takes a search of its code's sites, and for baseline code an analysis of the bytecode.
// But threads yield at the same few places again and again.
#pragma once

#include <fmt/format.h>

#include "thread/stack_walk.h"

namespace ijen::continuations {

// It is good until the next safepoint.
struct FrameShape {
  // Words below the frame's base.
  using Places = fmt::basic_memory_buffer<int32_t, 12>;

  const uint8_t* pc = nullptr;  // Null if it fits only the frame that it was made from.
  uint64_t safepoint_count = 0;
  StoredRef keeper;  // What keeps the frame's code and classes alive.
  Places references;
  Places dead_references;
};

// Null for the frame of a call from C++. Making a keeper may reach a safepoint, and leaves a handle to it.
Throws<const FrameShape*> shape_of(Thread& thread, Anchor anchor);

}  // namespace ijen::continuations
