// An object's new address is its block's destination plus the marked words before it in the block, as in Kermany and
// Petrank's Compressor. That needs no header and no dead object, so the heap divides into pieces that any worker can
// update. It moves one as soon as those that lay at its destination have gone.
//
// Only the laying of the pieces end to end is serial, and it mostly goes by the tallies of whole chunks.
#include "heap/trace/compaction.h"

#include <sched.h>

#include <algorithm>
#include <cassert>

#include "base/fatal.h"

namespace ijen::heap {
namespace {

constexpr size_t kPieceSize = 128 * KiB;  // It is still in the cache when it moves.
constexpr size_t kChunkSize = 32 * KiB;
constexpr size_t kDiscardedAtOnce = 128 * MiB;  // Of the heap, whose tables are a small part of that.
constexpr size_t kBytesAhead = 512;

class Compaction {
 public:
  Compaction(Reservation& memory, std::span<const Extent> destinations) : memory_(memory), destinations_(destinations) {
    for (const Extent& destination : destinations) tops_.push_back(destination.begin);
  }

  std::vector<uint8_t*> run(Gang& gang, int workers, const Roots& roots, std::span<const CompactionSource> sources) {
    gang.for_each(workers, sources.size(), [&](size_t part, int /*worker*/) {
      if (!sources[part].is_indexed) note_starts(sources[part].contents);
    });
    const std::vector<std::vector<Tally>> tallies = tally_chunks(gang, workers, sources);
    for (size_t i = 0; i < sources.size(); ++i) plan(sources[i], tallies[i]);
    gang.for_each(workers, pieces_.size(), [&](size_t part, int /*worker*/) { note_destinations(pieces_[part]); });
    // The objects before the first gap stay where they are, so a reference to one needs no look into the tables.
    if (!sources.empty() && !destinations_.empty() && sources[0].contents.begin == destinations_[0].begin) {
      first_moved_ = object_at(memory_.marks.next_unmarked(sources[0].contents.begin, sources[0].contents.end));
    }
    for_whole_heap(gang, workers, [this](Extent part) { memory_.objects.discard(part); });

    update_roots(gang, workers, roots);
    is_moved_ = std::make_unique<std::atomic<bool>[]>(pieces_.size());
    gang.for_each(workers, pieces_.size(), [&](size_t part, int /*worker*/) {
      update_objects(pieces_[part]);
      wait_for_room(part);
      move_objects(pieces_[part]);
      is_moved_[part] = true;
    });
    for_whole_heap(gang, workers, [this](Extent part) {
      memory_.marks.discard(part.begin, part.end);
      memory_.destinations.discard(part.begin, part.end);
      memory_.cards.discard(part.begin, part.end);
    });
    return std::move(tops_);
  }

 private:
  // A stretch of live objects that stay next to one another, and that one worker updates and moves.
  struct Piece {
    Extent from;  // It begins with an object.
    Extent to;
    bool gives_pages_back;
  };

  // The marked words of a block or a chunk, on either side of the first live object that starts there.
  struct Tally {
    uint8_t* first = nullptr;
    uint32_t words_before = 0;  // All of them, if no object starts there.
    uint32_t words_after = 0;
  };

  void for_whole_heap(Gang& gang, int workers, FunctionRef<void(Extent)> work) const {
    const Extent all = memory_.range;
    gang.for_each(workers, all.part_count(kDiscardedAtOnce),
                  [&](size_t part, int /*worker*/) { work(all.part(part, kDiscardedAtOnce)); });
  }

  template <class Visit>
  void for_each_marked_run(Extent range, Visit visit) const {
    uint8_t* begin = memory_.marks.next_marked(range.begin, range.end);
    while (begin != range.end) {
      const Extent run{begin, memory_.marks.next_unmarked(begin, range.end)};
      visit(run);
      begin = memory_.marks.next_marked(run.end, range.end);
    }
  }

  // The index knows only old objects. Planning needs the starts of the young ones too.
  void note_starts(Extent range) const {
    for_each_marked_run(range, [this](Extent run) {
      for_each_object_in(
          run, [this](const Object& object, size_t /*size*/) { memory_.objects.starts.mark(Ref<>(&object)); });
    });
  }

  Tally tally(size_t first_block, size_t end_block) const {
    Tally sum;
    for (size_t block = first_block; block < end_block; ++block) {
      const uint64_t marks = memory_.marks[block];
      const uint64_t starts = sum.first == nullptr && marks != 0 ? memory_.objects.starts[block] & marks : 0;
      if (starts != 0) {
        const Ref<> first = MarkBitmap::object_of(block, std::countr_zero(starts));
        sum.first = address_of(first);
        sum.words_before += std::popcount(marks & MarkBitmap::bits_before(first));
        sum.words_after = std::popcount(marks & MarkBitmap::bits_from(first));
      } else if (sum.first != nullptr) {
        sum.words_after += std::popcount(marks);
      } else {
        sum.words_before += std::popcount(marks);
      }
    }
    return sum;
  }

  // For each source, one for each of its chunks.
  std::vector<std::vector<Tally>> tally_chunks(Gang& gang, int workers,
                                               std::span<const CompactionSource> sources) const {
    std::vector<std::vector<Tally>> tallies;
    std::vector<std::pair<Extent, Tally*>> parts;
    for (const CompactionSource& source : sources) {
      Tally* first = tallies.emplace_back(source.contents.part_count(kChunkSize)).data();
      for (size_t part = 0; part < source.contents.part_count(); ++part)
        parts.emplace_back(source.contents.part(part), first + part * (Extent::kPartSize / kChunkSize));
    }
    gang.for_each(workers, parts.size(), [&](size_t part, int /*worker*/) {
      const auto [addresses, results] = parts[part];
      for (size_t i = 0; i < addresses.part_count(kChunkSize); ++i) {
        const Extent chunk = addresses.part(i, kChunkSize);
        results[i] = tally(block_of(chunk.begin), block_after(chunk.end));
      }
    });
    return tallies;
  }

  // A *cluster* is the objects that start in one block or chunk. Calls visit(from, live bytes) for each in the range,
  // which ends where a cluster or a source does. tally_at(i) is of the ith of `count` blocks or chunks.
  template <class TallyAt, class Visit>
  static void for_each_cluster(Extent range, size_t count, TallyAt tally_at, Visit visit) {
    uint8_t* first = nullptr;
    size_t words = 0;
    for (size_t i = 0; i < count; ++i) {
      const Tally next = tally_at(i);
      words += next.words_before;
      if (next.first == nullptr) continue;
      if (next.first >= range.end) break;
      if (first != nullptr) visit(Extent{first, next.first}, words * object_alignment());
      first = next.first;
      words = next.words_after;
    }
    if (first != nullptr) visit(Extent{first, range.end}, words * object_alignment());
  }

  // Those of blocks. Each must stay together, since a block has one destination.
  template <class Visit>
  void for_each_small_cluster(Extent range, Visit visit) const {
    const size_t first = block_of(range.begin);
    for_each_cluster(
        range, block_after(range.end) - first, [&](size_t i) { return tally(first + i, first + i + 1); }, visit);
  }

  // Divides the source into pieces, and gives each its destination.
  void plan(const CompactionSource& source, std::span<const Tally> chunks) {
    const size_t first_piece = pieces_.size();
    auto place = [&](Extent from, size_t size) {
      uint8_t* to = source.is_fixed ? from.begin : take_room(size);
      const bool extends_last_piece =
          pieces_.size() > first_piece && pieces_.back().to.end == to && pieces_.back().to.size() < kPieceSize;
      if (!extends_last_piece) pieces_.push_back({{from.begin, nullptr}, {to, nullptr}, source.gives_pages_back});
      pieces_.back().from.end = from.end;
      pieces_.back().to.end = to + size;
    };
    auto place_chunk = [&](Extent from, size_t size) {
      if (source.is_fixed || fits(size)) {
        place(from, size);
      } else {
        for_each_small_cluster(from, place);
      }
    };
    for_each_cluster(
        source.contents, chunks.size(), [&](size_t i) { return chunks[i]; }, place_chunk);
  }

  void note_destinations(const Piece& piece) const {
    const uint8_t* to = piece.to.begin;
    for_each_small_cluster(piece.from, [&](Extent from, size_t size) {
      const size_t block = block_of(from.begin);
      const uint32_t words_before =
          std::popcount(memory_.marks[block] & MarkBitmap::bits_before(object_at(from.begin)));
      memory_.destinations[block] = Ref<>::from_bits(object_at(to).bits() - words_before);
      to += size;
    });
  }

  bool fits(size_t size) const { return size <= static_cast<size_t>(destinations_[filling_].end - tops_[filling_]); }

  uint8_t* take_room(size_t size) {
    while (!fits(size)) {
      ++filling_;
      require(filling_ < destinations_.size(), "the live objects do not fit in the heap");
    }
    return std::exchange(tops_[filling_], tops_[filling_] + size);
  }

  void update(StoredRef& slot) const {
    const Ref<> object = slot;
    if (object.bits() < first_moved_.bits()) return;  // Null too.
    const size_t block = MarkBitmap::word_of(object);
    const uint32_t words_before = std::popcount(memory_.marks[block] & MarkBitmap::bits_before(object));
    slot = Ref<>::from_bits(memory_.destinations[block].bits() + words_before);
  }

  void update_roots(Gang& gang, int workers, const Roots& roots) const {
    auto update_root = [this](StoredRef& root) { update(root); };
    // Frames show copies of their classes' mirrors, which must still be the old addresses.
    gang.for_each(workers, roots.part_count(),
                  [&](size_t part, int /*worker*/) { roots.visit_part(part, update_root); });
    roots.client.visit_class_references(update_root);
    roots.visit_weak([this](StoredRef& root) {
      if (root && !memory_.marks.is_marked(root)) root = nullptr;
      update(root);
    });
  }

  // Before they move: points their references at the new places, and enters them in the index at their own.
  void update_objects(const Piece& piece) const {
    ObjectIndex::Batch index(memory_.objects);
    const uint8_t* to = piece.to.begin;
    for_each_marked_run(piece.from, [&](Extent run) {
      for_each_object_in(run, [&](const Object& object, size_t size) {
        __builtin_prefetch(object.address_at<void>(kBytesAhead));
        for_each_run_and_referent(object, [this](StoredRef* first, size_t count) {
          for (size_t i = 0; i < count; ++i) update(first[i]);
        });
        index.add(to, size);
        to += size;
      });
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
