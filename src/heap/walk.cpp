#include "heap/walk.h"

#include <vector>

#include "base/fatal.h"
#include "heap/space/mark_bitmap.h"
#include "heap/space/objects.h"

namespace ijen::heap {

void walk_reachable(Extent heap, const Roots& roots, FunctionRef<void(Ref<>)> visit) {
  // Its own, since a concurrent marking may be under way.
  const MarkBitmap seen(heap.begin, heap.size());
  require(seen.is_mapped(), "there is no memory to walk the heap");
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
