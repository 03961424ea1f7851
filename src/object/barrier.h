// The one way that C++ reads and writes references in the heap. compiler/x64/barriers.h is its twin for generated code.
//
// Every collector so far needs only a card mark after a write. The other operations are distinct so that a concurrent
// collector can hook them without a change to their callers.
#pragma once

#include <cstring>

#include "object/ref.h"

namespace ijen::barrier {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0, kDirtyCard = 1;

// The card of an address is card_base[address >> kCardShift]. The heap sets it once; cards cover all of the heap.
extern uint8_t* card_base;

inline uint8_t* card_of(const void* address) {
  return card_base + (reinterpret_cast<uintptr_t>(address) >> kCardShift);
}

inline Ref<> load(const Ref<>* field) {
  return Ref<>::from_bits(__atomic_load_n(reinterpret_cast<const uint32_t*>(field), __ATOMIC_ACQUIRE));
}

// Reads a weak reference for the program, which may then keep it.
inline Ref<> load_weak(const Ref<>* field) { return load(field); }
// Reads a weak reference only to compare it.
inline Ref<> peek_weak(const Ref<>* field) { return load(field); }

inline void store(Ref<>* field, Ref<> value) {
  __atomic_store_n(reinterpret_cast<uint32_t*>(field), value.bits(), __ATOMIC_RELEASE);
  *card_of(field) = kDirtyCard;
}

// Gives what the field held.
inline Ref<> compare_and_exchange(Ref<>* field, Ref<> expected, Ref<> value) {
  const uint32_t seen = __sync_val_compare_and_swap(reinterpret_cast<uint32_t*>(field), expected.bits(), value.bits());
  *card_of(field) = kDirtyCard;
  return Ref<>::from_bits(seen);
}

// After a bulk write of `size` bytes that may hold references.
inline void wrote_range(const void* start, size_t size) {
  if (size == 0) return;
  uint8_t* first = card_of(start);
  std::memset(first, kDirtyCard, card_of(static_cast<const uint8_t*>(start) + size - 1) - first + 1);
}

// The ranges may overlap. No reference is torn.
void copy(Ref<>* to, const Ref<>* from, size_t count);

}  // namespace ijen::barrier
