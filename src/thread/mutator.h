// What the heap keeps for each thread. To a collector, a thread of the program is a *mutator*: it changes the heap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "object/barrier.h"

namespace ijen {

namespace heap {
struct Helper;
}

// A thread-local allocation buffer (TLAB): zeroed memory that only this thread allocates from, by moving `top`. It is a
// window that moves along a larger claim, so that it stays in the processor's cache and threads seldom meet in a space.
struct Tlab {
  uint8_t* top = nullptr;
  uint8_t* end = nullptr;
  uint8_t* start = nullptr;
  uint8_t* end_of_claim = nullptr;
  uint8_t* end_of_dirt = nullptr;  // The rest of the claim has never been written.
  size_t next_size = 0;            // Of the TLAB that will follow this one.
  size_t claimed_lately = 0;       // Each collection halves it.
  uint64_t allocated_before = 0;   // Bytes, apart from those between start and top.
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
  bool is_clearing = false;      // Whether barrier::clearing is.
  uint32_t load_mask = 0;        // All ones while barrier::evacuating is. One test against it also passes over null.

  bool may_collect = true;     // If not, an allocation that needs a collection fails.
  int32_t critical_depth = 0;  // How many JNI critical regions it is in.
  // The last evacuation found no young object in its frames. That holds for as long as the thread is resting.
  bool has_only_old_frames = false;
  SatbQueue satb_queue;
  barrier::ZoneTable zones;
  uint64_t paced_bytes = 0;        // Of all that it has allocated, what the concurrent collector has had it pay for.
  heap::Helper* helper = nullptr;  // Its part in a concurrent evacuation, once it has copied something.

  // Brings the copies up to date.
  void follow_barriers() {
    card_base = barrier::card_base;
    is_marking = barrier::satb_marking != nullptr;
    is_clearing = barrier::clearing != nullptr;
    load_mask = barrier::is_evacuating() ? UINT32_MAX : 0;
    zones = barrier::zones;
  }
};

}  // namespace ijen
