#include "heap/trace/walk.h"

#include <vector>

#include "heap/space/objects.h"

namespace ijen::heap {
namespace {

// A walk is often wanted just when memory has run out, so it maps no table of its own. The bitmap that it borrows is
// empty unless a concurrent marking has overflowed its stacks.
class BorrowedBitmap {
 public:
  explicit BorrowedBitmap(const Reservation& memory) : memory_(memory) {
    for (size_t part = 0; part < memory.range.part_count(); ++part) {
      const Extent extent = memory.range.part(part);
      if (!memory.is_committed(extent)) continue;
      for (size_t word = block_of(extent.begin); word < block_after(extent.end); ++word) {
        if (memory.overflow[word] != 0) set_aside_.emplace_back(word, std::exchange(memory.overflow[word], 0));
      }
    }
  }
  ~BorrowedBitmap() {
    memory_.overflow.discard(memory_.range.begin, memory_.range.end);
    for (const auto& [word, bits] : set_aside_) memory_.overflow[word] = bits;
  }
  BorrowedBitmap(const BorrowedBitmap&) = delete;
  BorrowedBitmap& operator=(const BorrowedBitmap&) = delete;

  bool mark(Ref<> object) const { return memory_.overflow.mark(object); }

 private:
  const Reservation& memory_;
  std::vector<std::pair<size_t, uint64_t>> set_aside_;
};

}  // namespace

void walk_reachable(const Reservation& memory, const Roots& roots, FunctionRef<void(Ref<>)> visit) {
  const BorrowedBitmap seen(memory);
  std::vector<StoredRef> unvisited;
  auto reach = [&](StoredRef& object) {
    if (object && seen.mark(object)) unvisited.push_back(object);
  };
  roots.visit_strong(reach);
  roots.client.visit_permanent_classes(reach);
  while (!unvisited.empty()) {
    const Ref<> object = unvisited.back();
    unvisited.pop_back();
    visit(object);
    reach(object->klass().mirror);
    for_each_run_and_referent(object, [&](StoredRef* first, size_t count) {
      for (StoredRef& field : std::span(first, count)) reach(field);
    });
  }
}

}  // namespace ijen::heap
