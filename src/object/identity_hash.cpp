#include "object/identity_hash.h"

#include <atomic>

#include "base/imaged.h"

namespace ijen {
namespace {

constexpr uint32_t kStoredHashMask = UINT32_MAX >> status::kHashShift;
// Threads take serial numbers in blocks, so they seldom meet at the counter.
constexpr uint32_t kSerialsInBlock = 1024;

IMAGED std::atomic<uint32_t> next_block_of_serials = 0;

// Each step can be undone, so distinct numbers stay distinct.
uint32_t scramble(uint32_t number) {
  for (const uint32_t odd : {0x1b3'5a2dU, 0x0ec'4d9bU}) {
    number = number * odd & kStoredHashMask;
    number ^= number >> 13;
  }
  return number;
}

}  // namespace

uint32_t next_stored_hash(uint32_t& serial) {
  if (serial % kSerialsInBlock == 0) serial = next_block_of_serials.fetch_add(kSerialsInBlock);
  return scramble(serial++);
}

}  // namespace ijen
