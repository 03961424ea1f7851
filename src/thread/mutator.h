// What the heap keeps for each thread. To a collector, a thread of the program is a *mutator*: it changes the heap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "object/ref.h"

namespace ijen {

// A thread-local allocation buffer (TLAB): zeroed memory that only this thread allocates from, by moving `top`.
struct Tlab {
  uint8_t* top = nullptr;
  uint8_t* end = nullptr;
  uint8_t* start = nullptr;
  size_t next_size = 0;           // Of the TLAB that will follow this one.
  uint64_t allocated_before = 0;  // Bytes, apart from those between start and top.
};

// Where the SATB barrier puts the references that the marking must not lose. It is full when the two meet.
struct SatbQueue {
  StoredRef* top = nullptr;
  StoredRef* end = nullptr;
};

struct Mutator {
  Tlab tlab;
  // Copies for generated code, which holds no address.
  uint8_t* card_base = nullptr;  // barrier::card_base.
  bool is_marking = false;       // Whether barrier::satb_marking is set.

  bool may_collect = true;     // If not, an allocation that needs a collection fails.
  int32_t critical_depth = 0;  // How many JNI critical regions it is in.
  SatbQueue satb_queue;
};

}  // namespace ijen
