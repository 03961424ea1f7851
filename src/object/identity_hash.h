// Identity hashes. The header has room for 25 bits, which are chosen so that no two objects share them until all have
// been used, and which are spread over 31 bits when they are read.
#pragma once

#include <cstdint>

#include "object/object.h"

namespace ijen {

// What is stored is multiplied by the first, and cut to the second. It is odd, so distinct hashes stay distinct.
inline constexpr uint32_t kHashSpreader = 0x4f1b'bcdd, kHashMask = 0x7fff'ffff;

// 0 if none has been chosen.
inline int32_t hash_in_status(uint32_t word) {
  return static_cast<int32_t>((word >> status::kHashShift) * kHashSpreader & kHashMask);
}

// The bits to store, which may be 0. `serial` is the thread's own, and starts as 0.
uint32_t next_stored_hash(uint32_t& serial);

}  // namespace ijen
