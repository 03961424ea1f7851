// The one way that C++ reads and writes references in the heap. machine/macro_assembler.h has the same barriers for
// generated code.
//
// Every collector has a card mark after a write. G1 marks what was reachable when its marking began, so meanwhile it is
// also shown each reference that is about to be overwritten, and each weak one that the program takes hold of.
#pragma once

#include <cstring>

#include "object/ref.h"

namespace ijen::barrier {

inline constexpr int kCardShift = 9;
inline constexpr uint8_t kCleanCard = 0, kDirtyCard = 1;

// The card of an address is card_base[address >> kCardShift]. The heap sets it once; cards cover all of the heap.
extern uint8_t* card_base;

// Whether the collector marks a snapshot at the beginning (SATB). The heap decides before any code is generated.
inline constinit bool uses_satb = false;

// What such a collector's marking is told by the barriers.
class SatbMarking {
 public:
  // For running threads. It reaches no safepoint, and takes null and any other value that is no object.
  virtual void keep_alive(Ref<> object) = 0;

 protected:
  ~SatbMarking() = default;
};
// Null unless a marking is under way. It changes only at a safepoint.
inline constinit SatbMarking* satb_marking = nullptr;

// The one case in which a store needs no barrier: its object is *fresh*, which is to say that the thread has made it
// since its last safepoint, and that it is no larger than this.
//
// Nothing was in the field, so a snapshot loses nothing. An object from the thread's TLAB is young, and needs no
// card. One that the VM had to put elsewhere gets all its cards marked by treat_as_fresh(), and only a pause cleans
// them.
inline constexpr size_t kLargestFreshObject = 512;

inline uint8_t* card_of(const void* address) {
  return card_base + (reinterpret_cast<uintptr_t>(address) >> kCardShift);
}

// Threads share cards, and only a pause reads them.
inline void dirty(uint8_t* card) { __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED); }

inline Ref<> load(const StoredRef* field) {
  return Ref<>::from_bits(__atomic_load_n(reinterpret_cast<const uint32_t*>(field), __ATOMIC_ACQUIRE));
}

// For an object that the program may keep, and that a marking might otherwise miss.
inline Ref<> take_hold(Ref<> object) {
  if (satb_marking != nullptr) [[unlikely]]
    satb_marking->keep_alive(object);
  return object;
}

// Reads a weak reference for the program, which may then keep it.
inline Ref<> load_weak(const StoredRef* field) { return take_hold(load(field)); }
// Reads a weak reference only to compare it.
inline Ref<> peek_weak(const StoredRef* field) { return load(field); }

// Before a bulk write over references.
inline void will_overwrite(const StoredRef* first, size_t count) {
  if (satb_marking == nullptr) [[likely]]
    return;
  for (size_t i = 0; i < count; ++i) satb_marking->keep_alive(load(first + i));
}

// Overwrites a weak reference, which keeps nothing alive.
inline void clear_weak(StoredRef* field) { __atomic_store_n(reinterpret_cast<uint32_t*>(field), 0, __ATOMIC_RELEASE); }

inline void store(StoredRef* field, Ref<> value) {
  will_overwrite(field, 1);
  __atomic_store_n(reinterpret_cast<uint32_t*>(field), value.bits(), __ATOMIC_RELEASE);
  dirty(card_of(field));
}

// Gives what the field held.
inline Ref<> compare_and_exchange(StoredRef* field, Ref<> expected, Ref<> value) {
  take_hold(expected);
  const uint32_t seen = __sync_val_compare_and_swap(reinterpret_cast<uint32_t*>(field), expected.bits(), value.bits());
  dirty(card_of(field));
  return Ref<>::from_bits(seen);
}

// After a bulk write of `size` bytes that may hold references.
inline void wrote_range(const void* start, size_t size) {
  if (size == 0) return;
  uint8_t* const last = card_of(static_cast<const uint8_t*>(start) + size - 1);
  for (uint8_t* card = card_of(start); card <= last; ++card) dirty(card);
}

// For a new object, wherever it is, that generated code will fill.
inline void treat_as_fresh(const void* object, size_t size) {
  if (size <= kLargestFreshObject) wrote_range(object, size);
}

// As memmove for memory that may hold references, which another thread may be reading or writing. memmove is free to
// move single bytes. The addresses and the size are multiples of four. The processor's folder defines it.
void move_words(void* target, const void* source, size_t size);

// The ranges may overlap. No reference is torn.
void copy(StoredRef* to, const StoredRef* from, size_t count);

}  // namespace ijen::barrier
