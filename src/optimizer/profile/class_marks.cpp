#include "optimizer/profile/class_marks.h"

#include <algorithm>
#include <vector>

#include "loading/class_space.h"
#include "loading/load.h"

namespace ijen {
namespace {

// It is written with all of loading_mutex, and read with any stripe. It is brought up to date when it is asked, so
// loading a class costs nothing.
class MarkIndex {
 public:
  Class* find(uint64_t shape, const Loader& preferred) {
    catch_up();
    const Locked locked(preferred.mutex());
    Class* newest = nullptr;
    Class* newest_of_preferred = nullptr;
    const auto [first, end] = std::equal_range(rows_.begin(), rows_.end(), Row{static_cast<uint32_t>(shape), nullptr});
    for (const Row& row : std::span(first, end)) {
      if (ClassMark::of(row.klass).shape != shape || is_being_unloaded(*row.klass) || !is_published(*row.klass))
        continue;
      newest = row.klass;
      if (row.klass->loader == &preferred) newest_of_preferred = row.klass;
    }
    return newest_of_preferred != nullptr ? newest_of_preferred : newest;
  }

  void forget_dead() {
    const Locked locked(loading_mutex);
    std::erase_if(rows_, [](const Row& row) { return row.klass->has(trait::kDead); });
  }

 private:
  struct Row {
    uint32_t hash;
    Meta<Class> klass;

    bool operator<(const Row& other) const { return hash < other.hash; }
  };

  void catch_up() {
    const uint64_t loaded = class_counts.loaded;
    if (loaded == loaded_) return;
    const Locked locked(loading_mutex);
    loaded_ = loaded;
    std::vector<Row> fresh;
    for_each_space([&](ClassSpace& space) {
      // The newest come first, so the first that has a row ends the search.
      for (Class* klass = space.classes; klass != nullptr; klass = klass->next) {
        if (klass->file == nullptr) continue;
        const Row row{static_cast<uint32_t>(klass->shape.start()), klass};
        const auto [first, end] = std::equal_range(rows_.begin(), rows_.end(), row);
        if (std::any_of(first, end, [&](const Row& known) { return known.klass == klass; })) break;
        fresh.push_back(row);
      }
    });
    const auto added = rows_.insert(rows_.end(), fresh.rbegin(), fresh.rend());
    std::stable_sort(added, rows_.end());
    std::inplace_merge(rows_.begin(), added, rows_.end());
  }

  std::vector<Row> rows_;  // In order of hash, and then of age.
  std::atomic<uint64_t> loaded_ = UINT64_MAX;
};

// The shape of a primitive class is its type's code in the newarray instruction.
bool is_shape_of_primitive(uint64_t shape) {
  return shape >= static_cast<uint64_t>(BasicType::Boolean) && shape <= static_cast<uint64_t>(BasicType::Long);
}

MarkIndex& mark_index() {
  static auto* const index = new MarkIndex;
  return *index;
}

}  // namespace

ClassMark ClassMark::of(Class* klass) {
  if (klass == nullptr) return {};
  ClassMark mark;
  for (; klass->is_array(); klass = klass->component) ++mark.dimensions;
  mark.shape = klass->shape.start();
  return mark;
}

Class* ClassMark::find(const Loader& preferred) const {
  if (shape == 0) return nullptr;
  Class* klass = nullptr;
  if (is_shape_of_primitive(shape)) {
    klass = &primitive_class(static_cast<BasicType>(shape));
  } else {
    klass = mark_index().find(shape, preferred);
  }
  for (uint64_t i = 0; i < dimensions && klass != nullptr; ++i) klass = klass->array_class.acquire();
  return klass;
}

void forget_marks_of_dead_classes() { mark_index().forget_dead(); }

}  // namespace ijen
