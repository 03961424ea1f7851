#include "service/loader_census.h"

#include <unordered_map>

#include "loading/loader.h"
#include "runtime/strings.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

class LoaderCensus {
 public:
  // Null if its object is dead.
  CountedLoader* find_or_add(const Loader& loader) {
    if (!loader.is_boot() && !loader.object()) return nullptr;
    std::vector<Ref<>> unseen;
    for (Ref<> at = loader.object(); !indexes_.contains(at.bits()); at = known::ClassLoader_parent.get(at)) {
      indexes_[at.bits()] = 0;  // Ends the loop even if reflection has made a cycle of parents.
      unseen.push_back(at);
    }
    for (; !unseen.empty(); unseen.pop_back()) add(unseen.back());
    CountedLoader& counted = loaders_[indexes_[loader.object().get().bits()]];
    counted.record = reinterpret_cast<uintptr_t>(&loader);
    return &counted;
  }

  void count(const ClassSpace& space) {
    CountedLoader* owner = space.classes != nullptr ? find_or_add(*space.classes->loader) : nullptr;
    if (owner == nullptr) return;
    ClassTally& tally = space.life == ClassSpace::Life::Alone ? owner->hidden : owner->classes;
    tally.arena_bytes += space.size();
    for (const Class* klass = space.classes; klass != nullptr; klass = klass->next) {
      if (klass->is_primitive() || !is_published(*klass)) continue;
      tally.names.push_back(klass->java_name());
      if (klass->file != nullptr) tally.file_bytes += klass->file->block_size();
    }
  }

  std::vector<CountedLoader> take() { return std::move(loaders_); }

 private:
  void add(Ref<> object) {
    const size_t index = indexes_[object.bits()] = loaders_.size();
    CountedLoader& counted = loaders_.emplace_back();
    if (const Ref<> name = known::ClassLoader_name.get(object)) counted.name = to_utf8(name);
    counted.type = object->klass().java_name();
    counted.address = reinterpret_cast<uintptr_t>(object.get());
    const size_t parent = indexes_[known::ClassLoader_parent.get(object).bits()];
    counted.parent = parent != index ? parent : 0;
    loaders_[counted.parent].children.push_back(index);
  }

  std::vector<CountedLoader> loaders_{1};
  std::unordered_map<uint32_t, size_t> indexes_{{0, 0}};  // By the bits of the object.
};

}  // namespace

std::string CountedLoader::title() const {
  if (type.empty()) return "<bootstrap>";
  return name.empty() ? type : fmt::format("\"{}\", {}", name, type);
}

std::vector<CountedLoader> count_loaders(Thread& thread) {
  LoaderCensus census;
  at_safepoint(thread, "ClassLoaderStatsOperation", [&](std::span<Thread* const> /*threads*/) {
    Loader::for_each([&](Loader& loader) { census.find_or_add(loader); });
    for_each_space([&](ClassSpace& space) { census.count(space); });
  });
  return census.take();
}

}  // namespace ijen::service
