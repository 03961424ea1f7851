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
    for (const CompactionSource& source : sources) plan(source);
    // The objects before the first gap stay where they are, so a reference to one needs no look into the tables.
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
  // A stretch of live objects that stay next to one another, and that one worker updates and moves.
  struct Piece {
    Extent from;  // It begins with an object.
    Extent to;
    bool gives_pages_back;
  };

  // The objects that start in one block. They must stay together, since the block has one destination.
  struct Cluster {
    uint8_t* first = nullptr;
    uint32_t words_before = 0;  // Marked ones in its block.
    size_t words = 0;
  };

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

  // Gives each block of the source its destination, and divides the source into pieces.
  void plan(const CompactionSource& source) {
    const size_t first_piece = pieces_.size();
    Cluster cluster;
    const size_t last = block_after(source.contents.end);
    for (size_t block = block_of(source.contents.begin); block < last; ++block) {
      const uint64_t marks = memory_.marks[block];
      if (marks == 0) continue;
      const uint64_t starts = memory_.objects.starts[block] & marks;
      if (starts == 0) {
        // One object covers all that lives here.
        cluster.words += std::popcount(marks);
        continue;
      }
      // The marked words before the block's first object are the end of the last cluster.
      const Ref<> first = MarkBitmap::object_of(block, std::countr_zero(starts));
      const uint32_t words_before = std::popcount(marks & MarkBitmap::bits_before(first));
      cluster.words += words_before;
      place(cluster, address_of(first), source, first_piece);
      cluster = {address_of(first), words_before, std::popcount(marks) - words_before};
    }
    place(cluster, source.contents.end, source, first_piece);
  }

  // `end` is where the next cluster begins, and `first_piece` the first of this source's pieces.
  void place(const Cluster& cluster, uint8_t* end, const CompactionSource& source, size_t first_piece) {
    if (cluster.first == nullptr) return;
    const size_t size = cluster.words * object_alignment();
    uint8_t* to = source.is_fixed ? cluster.first : take_room(size);
    memory_.destinations[block_of(cluster.first)] = Ref<>::from_bits(object_at(to).bits() - cluster.words_before);

    const bool extends_last_piece =
        pieces_.size() > first_piece && pieces_.back().to.end == to && pieces_.back().to.size() < kPieceSize;
    if (!extends_last_piece) pieces_.push_back({{cluster.first, nullptr}, {to, nullptr}, source.gives_pages_back});
    pieces_.back().from.end = end;
    pieces_.back().to.end = to + size;
  }

  uint8_t* take_room(size_t size) {
    while (size > static_cast<size_t>(destinations_[filling_].end - tops_[filling_])) {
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
