// An object's new address is its block's destination plus the marked words before it in the block, as in Kermany and
// Petrank's Compressor. That needs no header and no dead object, so the heap divides into pieces that any worker can
// update. It moves one as soon as those that lay at its destination have gone.
#include "heap/trace/compaction.h"

#include <sched.h>

#include <algorithm>
#include <cassert>

#include "base/fatal.h"

namespace ijen::heap {
namespace {

constexpr size_t kPieceSize = 128 * KiB;  // It is still in the cache when it moves.

class Compaction {
 public:
  Compaction(Reservation& memory, std::span<const Extent> destinations) : memory_(memory), destinations_(destinations) {
    for (const Extent& destination : destinations) tops_.push_back(destination.begin);
  }

  std::vector<uint8_t*> run(Gang& gang, int workers, const Roots& roots, std::span<const CompactionSource> sources) {
    gang.for_each(workers, sources.size(), [&](size_t part, int /*worker*/) {
      if (!sources[part].is_indexed) note_starts(sources[part].contents);
    });
    for (const CompactionSource& source : sources) plan(source);
    if (!sources.empty() && !destinations_.empty() && sources[0].contents.begin == destinations_[0].begin) {
      first_moved_ = object_at(memory_.marks.next_unmarked(sources[0].contents.begin, sources[0].contents.end));
    }
    const Extent all = memory_.range;
    memory_.objects.discard(all);

    update_roots(roots);
    is_moved_ = std::make_unique<std::atomic<bool>[]>(pieces_.size());
    gang.for_each(workers, pieces_.size(), [&](size_t part, int /*worker*/) {
      update_objects(pieces_[part]);
      wait_for_room(part);
      move_objects(pieces_[part]);
      is_moved_[part] = true;
    });
    memory_.marks.discard(all.begin, all.end);
    memory_.destinations.discard(all.begin, all.end);
    memory_.cards.discard(all.begin, all.end);
    return std::move(tops_);
  }

 private:
  struct Piece {
    Extent from;  // It begins with an object.
    Extent to;
    bool gives_pages_back;
  };

  // The objects that start in one block, which must stay together.
  struct Cluster {
    uint8_t* first = nullptr;
    uint32_t words_before = 0;  // Marked ones in its block.
    size_t words = 0;
  };

  template <class Visit>
  void for_each_marked_run(Extent range, Visit visit) const {
    for (uint8_t* from = range.begin; (from = memory_.marks.next_marked(from, range.end)) != range.end;) {
      const Extent run{from, memory_.marks.next_unmarked(from, range.end)};
      visit(run);
      from = run.end;
    }
  }

  void note_starts(Extent range) const {
    for_each_marked_run(range, [this](Extent run) {
      for (uint8_t* next = run.begin; next != run.end; next += object_at(next)->size())
        memory_.objects.starts.mark(object_at(next));
    });
  }

  void plan(const CompactionSource& source) {
    const size_t first_piece = pieces_.size();
    Cluster cluster;
    auto place = [&](uint8_t* cluster_end) {
      if (cluster.first == nullptr) return;
      const size_t size = cluster.words * kObjectAlignment;
      uint8_t* to = source.is_fixed ? cluster.first : take_room(size);
      memory_.destinations[block_of(cluster.first)] = Ref<>::from_bits(object_at(to).bits() - cluster.words_before);
      if (pieces_.size() == first_piece || pieces_.back().to.end != to || pieces_.back().to.size() >= kPieceSize) {
        pieces_.push_back({{cluster.first, nullptr}, {to, nullptr}, source.gives_pages_back});
      }
      pieces_.back().from.end = cluster_end;
      pieces_.back().to.end = to + size;
    };
    for (size_t block = block_of(source.contents.begin), last = block_after(source.contents.end); block < last;
         ++block) {
      const uint64_t marks = memory_.marks[block];
      if (marks == 0) continue;
      const uint64_t starts = memory_.objects.starts[block] & marks;
      const uint32_t leading = count_bits(marks & ((starts & -starts) - 1));
      cluster.words += leading;
      if (starts == 0) continue;
      uint8_t* first = address_of(MarkBitmap::first_of(block, starts));
      place(first);
      cluster = {first, leading, count_bits(marks) - leading};
    }
    place(source.contents.end);
  }

  uint8_t* take_room(size_t size) {
    while (size > static_cast<size_t>(destinations_[filling_].end - tops_[filling_])) {
      require(++filling_ < destinations_.size(), "the live objects do not fit in the heap");
    }
    return std::exchange(tops_[filling_], tops_[filling_] + size);
  }

  void update(StoredRef& slot) const {
    const Ref<> object = slot;
    if (object.bits() < first_moved_.bits()) return;  // Null too.
    const size_t block = MarkBitmap::word_of(object);
    const uint32_t words_before = count_bits(memory_.marks[block] & (MarkBitmap::bit_of(object) - 1));
    slot = Ref<>::from_bits(memory_.destinations[block].bits() + words_before);
  }

  void update_roots(const Roots& roots) const {
    auto update_root = [this](StoredRef& root) { update(root); };
    // Frames show copies of their classes' mirrors, which must still be the old addresses.
    roots.visit_strong(update_root);
    roots.client.visit_class_references(update_root);
    roots.visit_weak([this](StoredRef& root) {
      if (root && !memory_.marks.is_marked(root)) root = nullptr;
      update(root);
    });
  }

  void update_objects(const Piece& piece) const {
    ObjectIndex::Batch index(memory_.objects);
    const uint8_t* to = piece.to.begin;
    for_each_marked_run(piece.from, [&](Extent run) {
      for (const uint8_t* next = run.begin; next != run.end;) {
        __builtin_prefetch(next + kBlockSize);
        const size_t size = object_at(next)->size();
        for_each_run_and_referent(object_at(next), [this](StoredRef* first, size_t count) {
          for (size_t i = 0; i < count; ++i) update(first[i]);
        });
        index.add(to, size);
        next += size;
        to += size;
      }
    });
  }

  // Pieces are begun in order, so those that it waits for are under way.
  void wait_for_room(size_t part) const {
    const Extent to = pieces_[part].to;
    const auto first = std::partition_point(pieces_.begin(), pieces_.end(),
                                            [&](const Piece& piece) { return piece.from.end <= to.begin; });
    for (size_t other = first - pieces_.begin(); other < part && pieces_[other].from.begin < to.end; ++other) {
      while (!is_moved_[other]) sched_yield();
    }
  }

  void move_objects(const Piece& piece) const {
    uint8_t* to = piece.to.begin;
    for_each_marked_run(piece.from, [&](Extent run) {
      assert(to + run.size() <= piece.to.end);
      if (to != run.begin) std::memmove(to, run.begin, run.size());
      to += run.size();
    });
    if (piece.gives_pages_back) discard_pages(piece.from.begin, piece.from.size());
  }

  Reservation& memory_;
  const std::span<const Extent> destinations_;
  std::vector<uint8_t*> tops_;
  size_t filling_ = 0;
  std::vector<Piece> pieces_;
  std::unique_ptr<std::atomic<bool>[]> is_moved_;
  Ref<> first_moved_ = Ref<>::from_bits(1);  // All below it stays.
};

}  // namespace

std::vector<uint8_t*> compact(Reservation& memory, Gang& gang, int workers, const Roots& roots,
                              std::span<const CompactionSource> sources, std::span<const Extent> destinations) {
  return Compaction(memory, destinations).run(gang, workers, roots, sources);
}

}  // namespace ijen::heap
