#include "heap/walk.h"

#include <vector>

#include "heap/space/objects.h"

namespace ijen::heap {

void walk_reachable(Generations& spaces, const Roots& roots, FunctionRef<void(Ref<>)> visit) {
  std::vector<Ref<>> unvisited;
  auto reach = [&](Ref<>& object) {
    if (object && spaces.marks.mark(object)) unvisited.push_back(object);
  };
  roots.visit_strong(reach);
  roots.client.visit_permanent_classes(reach);
  while (!unvisited.empty()) {
    const Ref<> object = unvisited.back();
    unvisited.pop_back();
    visit(object);
    reach(object->klass().mirror);
    for_each_run_and_referent(object, [&](Ref<>* first, size_t count) {
      for (Ref<>& field : std::span(first, count)) reach(field);
    });
  }
  spaces.for_each_space([&](const BumpSpace& space) { spaces.marks.discard(space.begin(), space.top()); });
}

}  // namespace ijen::heap
