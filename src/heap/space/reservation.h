// The heap's addresses, and the tables beside them that every collector uses. Only pages that are written cost.
//
// A space *commits* addresses before it uses them, which makes them and their part of each table writable for good. So
// `ulimit -d`, strict overcommit and mlockall count only as much as the heap has come to need.
#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "heap/space/card_table.h"
#include "heap/space/object_index.h"
#include "heap/space/zone.h"

namespace ijen::heap {

// An entry for each aligned chunk of all the addresses that a reference can name.
template <class Entry>
class ChunkTable {
 public:
  // For loops: a copy that stays in registers.
  struct View {
    const Entry* entries;
    int shift;

    Entry operator[](Ref<> object) const {
      Entry entry;
      __atomic_load(&entries[object.bits() >> shift], &entry, __ATOMIC_RELAXED);
      return entry;
    }
  };

  explicit ChunkTable(int chunk_shift)
      : shift_(chunk_shift - ref_shift()), entries_(reinterpret_cast<Entry*>(map_memory(bytes()))) {}
  ~ChunkTable() {
    if (entries_ != nullptr) unmap_memory(entries_, bytes());
  }
  ChunkTable(const ChunkTable&) = delete;
  ChunkTable& operator=(const ChunkTable&) = delete;

  bool is_mapped() const { return entries_ != nullptr; }
  View view() const { return {entries_, shift_}; }
  Entry operator[](Ref<> object) const { return view()[object]; }
  // For the object's chunk. False if another thread has changed it first.
  bool replace(Ref<> object, Entry expected, Entry entry) const {
    return std::atomic_ref(entries_[object.bits() >> shift_]).compare_exchange_strong(expected, entry);
  }
  // For every chunk that holds part of the range.
  void fill(Extent range, Entry entry) const {
    if (range.is_empty()) return;
    std::fill(entries_ + index_of(range.begin), entries_ + index_of(range.end - 1) + 1, entry);
  }

 private:
  size_t bytes() const { return sizeof(Entry) << (32 - shift_); }
  size_t index_of(const uint8_t* address) const { return object_at(address).bits() >> shift_; }

  int shift_;
  Entry* entries_;
};

class Reservation {
 public:
  // Null if the system has no such room. It starts at a multiple of the chunks' size, and of a huge page's.
  static std::unique_ptr<Reservation> make(size_t size, int chunk_shift);
  ~Reservation();

  // For the concurrent collector, before anything is committed. False if there is no room for them.
  [[nodiscard]] bool add_earlier_cards();
  // Of both tables.
  void clear_cards(Extent extent) const;
  void discard_cards(Extent extent) const;

  // Any thread may call these. The first is false if the system refuses.
  [[nodiscard]] bool commit(Extent extent);
  bool is_committed(Extent extent) const;
  size_t committed() const { return committed_; }
  // Whether it has refused, and still would.
  bool is_at_limit_of_system() const;

  // Whether a marking has yet to reach it. Never so for null.
  bool is_unmarked(Ref<> object) const { return object.bits() < mark_limits[object] && !marks.is_marked(object); }

  // The places of an old block that may hold a reference to a young object, or to a group other than its own. It takes
  // every word for a reference, which is several times quicker than asking each object's class, and rules most out.
  uint64_t places_leading_out_of(size_t block) const;

  const Extent range;
  CardTable cards;
  // A concurrent evacuation reads and cleans what was the card table until its pause. The two change places there.
  std::optional<CardTable> earlier_cards;
  ObjectIndex objects;
  MarkBitmap marks;                   // Every word of each object that a marking has reached.
  MarkBitmap overflow;                // Objects that a marking has found, and had no room for on its stacks.
  SideTable<StoredRef> destinations;  // While compacting: where the first live word of each block goes.
  SideTable<uint32_t> remembered;     // A bit for each group of Zone that the block may refer to.
  ChunkTable<Zone> zones;
  ChunkTable<uint32_t> mark_limits;  // A marking takes an object whose bits are not below this to be alive.

 private:
  Reservation(uint8_t* begin, size_t size, int chunk_shift);

  static constexpr size_t kGranule = 8 * MiB;
  size_t granule_of(const uint8_t* address) const { return (address - range.begin) / kGranule; }
  bool make_writable(Extent extent) const;

  std::vector<std::atomic<bool>> is_granule_committed_;
  std::atomic<size_t> committed_ = 0;
  std::atomic<bool> was_refused_ = false;
};

}  // namespace ijen::heap
