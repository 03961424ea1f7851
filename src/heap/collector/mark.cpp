// Depth first, with a stack of its own. An object gets its first bit when it is found, which does not touch it. It then
// waits in a short queue while the processor fetches it, and gets its other bits when it is scanned.
#include "heap/collector/mark.h"

#include <algorithm>

#include "heap/space/objects.h"

namespace ijen::heap {
namespace {

class Marker final : Tracer {
 public:
  Marker(const MarkBitmap& marks, ReferenceProcessor& references) : marks_(marks), references_(references) {}

  void run(const Roots& roots) {
    auto mark_root = [this](Ref<>& root) { reach(root); };
    roots.visit_strong(mark_root);
    roots.client.visit_permanent_classes(mark_root);
    drain();
    references_.process(*this);
  }

 private:
  static constexpr size_t kQueueSize = 8;
  static constexpr size_t kSliceLength = 512;  // A long array is scanned in slices, which keeps the stack short.

  struct Slice {
    const Ref<>* first;
    size_t count;
  };

  void reach(Ref<> object) {
    if (object && marks_.mark(object)) stack_.push_back(object);
  }

  void reach_run(const Ref<>* first, size_t count) {
    if (count > kSliceLength) [[unlikely]] {
      slices_.push_back({first + kSliceLength, count - kSliceLength});
      count = kSliceLength;
    }
    // Backwards, so that they come off the stack in their order, which is often their order in memory.
    while (count != 0) reach(first[--count]);
  }

  void scan(Ref<> object) {
    marks_.cover(object, object->size());
    reach(object->klass().mirror);
    for_each_reference_run(*object, [this](const Ref<>* first, size_t count) { reach_run(first, count); });
    if (is_reference_object(object)) [[unlikely]] {
      const Ref<> referent = *referent_slot(object);
      if (referent && !marks_.is_marked(referent) && !references_.discover(object)) reach(referent);
    }
  }

  void empty_stack() {
    Ref<> queue[kQueueSize];
    for (size_t added = 0, taken = 0;; scan(queue[taken++ % kQueueSize])) {
      for (; added - taken < kQueueSize && !stack_.empty(); stack_.pop_back()) {
        __builtin_prefetch(stack_.back().get());
        queue[added++ % kQueueSize] = stack_.back();
      }
      if (added == taken) return;
    }
  }

  void drain() {
    for (empty_stack(); !slices_.empty(); empty_stack()) {
      const Slice slice = slices_.back();
      slices_.pop_back();
      reach_run(slice.first, slice.count);
    }
  }

  bool has_reached(Ref<>* slot) override { return marks_.is_marked(*slot); }

  void trace_from(Ref<>* slot) override {
    reach(*slot);
    drain();
  }

  const MarkBitmap& marks_;
  ReferenceProcessor& references_;
  std::vector<Ref<>> stack_;
  std::vector<Slice> slices_;
};

}  // namespace

void mark_live_objects(const MarkBitmap& marks, const Roots& roots, ReferenceProcessor& references) {
  Marker(marks, references).run(roots);
}

}  // namespace ijen::heap
