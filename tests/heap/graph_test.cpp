// A seeded property test: a random graph is changed in the heap and in a model, and collections must keep them alike.
#include <random>
#include <unordered_map>

#include "heap/heap_fixture.h"

namespace ijen {
namespace {

enum class Shape : uint8_t { Node, Array, Bytes, Weak };

struct ModelObject {
  Shape shape = Shape::Node;
  size_t length = 0;
  std::vector<uint32_t> edges;  // Numbers of objects; 0 is null. A weak reference's one edge is its referent.
};

// An object's number is its identity hash.
class GraphTest : public HeapTest, public testing::WithParamInterface<std::tuple<heap::Algorithm, int>> {
 protected:
  static constexpr size_t kRoots = 64;

  size_t pick(size_t limit) { return random_() % limit; }
  static uint32_t number_of(Ref<> object) { return object ? object->status() >> status::kHashShift : 0; }

  StoredRef* slot_of(Ref<> object, size_t index) {
    if (model_[number_of(object)].shape == Shape::Array) return object.as<ObjectArray>()->data() + index;
    return object->address_at<StoredRef>(kLeft) + index;
  }

  // Null if the object has no strong edge.
  ModelObject* holder_model(Ref<> object) {
    ModelObject& modelled = model_[number_of(object)];
    return modelled.edges.empty() || modelled.shape == Shape::Weak ? nullptr : &modelled;
  }

  Ref<> wander() {
    Ref<> object = roots_[pick(kRoots)].get();
    for (size_t steps = pick(8); steps > 0 && holder_model(object) != nullptr; --steps) {
      const Ref<> next = barrier::load(slot_of(object, pick(holder_model(object)->edges.size())));
      if (next) object = next;
    }
    return object;
  }

  void link(Ref<> holder, Ref<> target) {
    ModelObject* modelled = holder_model(holder);
    if (modelled == nullptr) return;
    const size_t index = pick(modelled->edges.size());
    barrier::store(slot_of(holder, index), target);
    modelled->edges[index] = number_of(target);
  }

  Ref<> create() {
    const auto number = static_cast<uint32_t>(model_.size());
    const Placement placement = pick(20) == 0 ? Placement::Tenured : Placement::Young;
    const size_t length = pick(pick(50) != 0 ? 12 : pick(20) != 0 ? 3000 : 40'000);
    Ref<> object;
    if (const size_t choice = pick(10); choice < 5) {
      object = make_node(0, placement);
      model_.push_back({Shape::Node, 0, {0, 0}});
    } else if (choice < 8) {
      object = make_array(static_cast<int32_t>(length), placement);
      model_.push_back({Shape::Array, length, std::vector<uint32_t>(length)});
    } else if (choice < 9) {
      object = make_bytes(length);
      std::memset(object.as<ByteArray>()->data(), static_cast<uint8_t>(number), length);
      model_.push_back({Shape::Bytes, length, {}});
    } else {
      const Handle<> referent = roots_[pick(kRoots)];
      object = make_reference(ReferenceKind::Weak, referent, placement);
      model_.push_back({Shape::Weak, 0, {number_of(referent)}});
    }
    object->status() = number << status::kHashShift;
    return object;
  }

  void mutate() {
    thread().poll();
    const Ref<> object = pick(3) != 0 ? create() : wander();
    if (pick(2) == 0) link(object, wander());
    const Handle<> chosen_root = roots_[pick(kRoots)];
    if (chosen_root && pick(10) != 0) return link(wander(), pick(10) == 0 ? nullptr : object);
    link(object, chosen_root.get());
    chosen_root.set(object);
  }

  void compare(bool after_full_collection) {
    std::unordered_map<uint32_t, Ref<>> reached;
    std::vector<StoredRef> stack;
    std::vector<StoredRef> weak;
    auto reach = [&](Ref<> object) {
      const auto [entry, is_new] = reached.emplace(number_of(object), object);
      EXPECT_EQ(entry->second, object) << "an object has two copies";
      if (is_new && object) stack.push_back(object);
    };
    for (const Handle<> handle : roots_) reach(handle);
    // A cycle may have ended just before the full collection, and the references that it left pending are roots.
    for (const Ref<> reference : take_pending()) reach(reference);
    size_t live = 0;
    while (!stack.empty()) {
      const Ref<> object = stack.back();
      stack.pop_back();
      live += object->size();
      const ModelObject& modelled = model_.at(number_of(object));
      if (modelled.shape == Shape::Weak) {
        weak.push_back(object);
        continue;
      }
      if (modelled.shape != Shape::Node) {
        ASSERT_EQ(static_cast<size_t>(object.as<Array>()->length()), modelled.length);
      }
      if (modelled.shape == Shape::Bytes) {
        for (const uint8_t byte : object.as<ByteArray>()->elements()) ASSERT_EQ(byte, number_of(object) % 256);
      }
      for (size_t i = 0; i < modelled.edges.size(); ++i) {
        const Ref<> target = barrier::load(slot_of(object, i));
        ASSERT_EQ(number_of(target), modelled.edges[i]);
        if (target) reach(target);
      }
    }

    for (const Ref<> reference : weak) {
      const uint32_t referent = model_[number_of(reference)].edges[0];
      if (reached.contains(referent)) {
        ASSERT_EQ(referent_of(reference), reached[referent]);
      } else if (referent_of(reference)) {
        ASSERT_FALSE(after_full_collection);
        ASSERT_EQ(number_of(referent_of(reference)), referent);
      }
    }
    if (after_full_collection) {
      ASSERT_EQ(heap::used(), used_at_start_ + live);
    }
  }

  std::mt19937 random_{static_cast<uint32_t>(std::get<int>(GetParam()))};
  std::vector<ModelObject> model_{1};
  std::vector<Handle<>> roots_;
  size_t used_at_start_ = 0;
};

TEST_P(GraphTest, MatchesTheModel) {
  const int seed = std::get<int>(GetParam());
  algorithm_ = std::get<heap::Algorithm>(GetParam());
  start(8 * MiB, [&] {
    flags.NewSize = flags.MaxNewSize = (200 + pick(200)) * KiB;
    flags.SurvivorRatio = 1 + pick(8);
    flags.MaxTenuringThreshold = pick(5);
    flags.CollectEvery = seed % 3 == 0 ? 200 : 0;
    flags.FailPromotionEvery = seed % 4 == 1 ? 7 : 0;
    flags.FailEvacuationEvery = seed % 4 == 2 ? 7 : 0;
    if (seed % 2 == 0) flags.MarkStackSizeMax = 1 + pick(8);
    // So that one cycle follows another.
    flags.CMSInitiatingOccupancyFraction = 0;
    flags.InitiatingHeapOccupancyPercent = 0;
    flags.mark_set(Flag::InitiatingHeapOccupancyPercent);
  });
  used_at_start_ = heap::used();
  for (size_t i = 0; i < kRoots; ++i) roots_.push_back(root(Ref<>()));
  for (int round = 1; round <= 20 && !HasFailure(); ++round) {
    for (int i = 0; i < 3000; ++i) mutate();
    take_pending();
    const bool is_full = round % 7 == 0;
    if (is_full) collect_full();
    compare(is_full);
  }
  EXPECT_GT(count_of(heap::Collector::Young), 5U);
}

INSTANTIATE_TEST_SUITE_P(Seeds, GraphTest,
                         testing::Combine(testing::ValuesIn(heap::kAlgorithms), testing::Range(0, 6)));

}  // namespace
}  // namespace ijen
