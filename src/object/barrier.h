// The one way that C++ reads and writes references in the heap. machine/macro_assembler.h has the same barriers for
// generated code.
//
// Every collector has a card mark after a write. G1 marks what was reachable when its marking began, so meanwhile it is
// also shown each reference that is about to be overwritten, and each weak one that the program takes hold of.
//
// The concurrent collector marks in the same way, and also moves objects while the program runs. Its *load barrier*
// gives the program an object's copy in place of the original, so that no thread ever holds an original.
#pragma once

#include <atomic>
#include <cstring>

#include "object/ref.h"

namespace ijen::barrier {

// A card covers 64 of the places where an object may start: 512 bytes, unless references are wide. So the tables of
// the largest heap are no longer than those of one of 32 GiB.
inline constexpr int kReferencesToCardShift = 6;
inline int card_shift() { return ref_shift() + kReferencesToCardShift; }
inline constexpr uint8_t kCleanCard = 0, kDirtyCard = 1;

// The card of an address is card_base[address >> card_shift()]. Cards cover all of the heap. It changes only in a
// pause.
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

// Whether generated code has load barriers. The heap decides this at the start too.
inline constinit bool uses_load_barrier = false;

// An evacuation that goes on while the program runs. Running threads call these, and reach no safepoint in them.
class Evacuating {
 public:
  // The object itself, unless it is to move. Then this gives its copy, and makes that if nobody has yet.
  virtual Ref<> copy_of(Ref<> object) = 0;

 protected:
  ~Evacuating() = default;
};
// The clearing of weak references after a marking, while the program runs.
class Clearing {
 public:
  // Clears the place at once, if the collector has yet to get round to that. It takes any place, weak or not.
  virtual void clear_if_dead(const StoredRef* place) = 0;

 protected:
  ~Clearing() = default;
};
// Each is null unless that work is under way. A pause sets it, and its object lasts until a handshake after it is null.
inline constinit std::atomic<Evacuating*> evacuating = nullptr;
inline constinit std::atomic<Clearing*> clearing = nullptr;

// For the load barrier of generated code. The byte of an object is entries[(reference * scale) >> 32], and it is
// negative if the object is to move.
struct ZoneTable {
  const void* entries = nullptr;
  uint64_t scale = 0;
};
inline constinit ZoneTable zones;

// The one case in which a store needs no barrier: its object is *fresh*, which is to say that the thread has made it
// since its last safepoint, and that it is no larger than this.
//
// Nothing was in the field, so a snapshot loses nothing. An object from the thread's TLAB is young, and needs no
// card. One that the VM had to put elsewhere gets all its cards marked by treat_as_fresh(), and none is cleaned
// before the thread's next poll.
inline constexpr size_t kLargestFreshObject = 512;

inline uint8_t* card_of(const void* address) {
  return card_base + (reinterpret_cast<uintptr_t>(address) >> card_shift());
}

// Threads share cards, and the collector reads them only after a pause or a handshake.
inline void dirty(uint8_t* card) { __atomic_store_n(card, kDirtyCard, __ATOMIC_RELAXED); }

// For the collector: what the place holds, which during an evacuation may be an original.
inline Ref<> load_raw(const StoredRef* field) {
  return Ref<>::from_bits(__atomic_load_n(reinterpret_cast<const uint32_t*>(field), __ATOMIC_ACQUIRE));
}
// For its workers too, which have no SATB queue: a store whose old value need not be kept alive.
inline void store_raw(StoredRef* field, Ref<> value) {
  __atomic_store_n(reinterpret_cast<uint32_t*>(field), value.bits(), __ATOMIC_RELEASE);
  dirty(card_of(field));
}
// Also for the collector. False if the program has written the place meanwhile.
inline bool replace_raw(const StoredRef* field, Ref<> expected, Ref<> value) {
  return __sync_bool_compare_and_swap(reinterpret_cast<uint32_t*>(const_cast<StoredRef*>(field)), expected.bits(),
                                      value.bits());
}

inline bool is_evacuating() { return evacuating.load(std::memory_order_relaxed) != nullptr; }
// The slow path of the load barrier.
[[gnu::cold]] Ref<> copy_of(Ref<> object);

// For fields and for roots. Only a thread's own roots, mirrors and the constants of code need no load barrier.
inline Ref<> load(const StoredRef* field) {
  const Ref<> object = load_raw(field);
  return is_evacuating() ? copy_of(object) : object;
}

// Puts copies in place of originals, before references are compared or moved as plain memory.
[[gnu::cold]] void update_originals(const StoredRef* first, size_t count);
inline void will_use_as_bits(const StoredRef* first, size_t count) {
  if (is_evacuating()) update_originals(first, count);
}

// For an object that the program may keep, and that a marking might otherwise miss.
inline Ref<> take_hold(Ref<> object) {
  if (satb_marking != nullptr) [[unlikely]]
    satb_marking->keep_alive(object);
  return object;
}

inline void will_read_weak(const StoredRef* field) {
  if (Clearing* under_way = clearing.load(std::memory_order_acquire)) [[unlikely]]
    under_way->clear_if_dead(field);
}
// Reads a weak reference only to compare it.
inline Ref<> peek_weak(const StoredRef* field) {
  will_read_weak(field);
  return load(field);
}
// Reads a weak reference for the program, which may then keep it.
inline Ref<> load_weak(const StoredRef* field) { return take_hold(peek_weak(field)); }

// Before a bulk write over references.
inline void will_overwrite(const StoredRef* first, size_t count) {
  if (satb_marking == nullptr) [[likely]]
    return;
  for (size_t i = 0; i < count; ++i) satb_marking->keep_alive(load_raw(first + i));
}

// Overwrites a weak reference, which keeps nothing alive.
inline void clear_weak(StoredRef* field) { __atomic_store_n(reinterpret_cast<uint32_t*>(field), 0, __ATOMIC_RELEASE); }

// For a place outside the heap that belongs to no thread.
inline void store_root(StoredRef* root, Ref<> value) {
  will_overwrite(root, 1);
  __atomic_store_n(reinterpret_cast<uint32_t*>(root), value.bits(), __ATOMIC_RELEASE);
}

inline void store(StoredRef* field, Ref<> value) {
  store_root(field, value);
  dirty(card_of(field));
}

// Gives what the field held.
inline Ref<> compare_and_exchange(StoredRef* field, Ref<> expected, Ref<> value) {
  will_use_as_bits(field, 1);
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
