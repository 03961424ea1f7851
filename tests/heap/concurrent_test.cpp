// What only the concurrent collector does: pinned regions, and whole major collections beside the program.
#include "heap/heap_fixture.h"

namespace ijen {
namespace {

class ConcurrentTest : public HeapTest {
 protected:
  ConcurrentTest() { algorithm_ = heap::Algorithm::Concurrent; }
};

TEST_F(ConcurrentTest, AMajorCollectionCompactsOldObjectsButMovesNoMirror) {
  constexpr int kEntries = 4000;
  start(64 * MiB);
  const Class& klass = define_class(true);
  const Handle<ObjectArray> entries = root(make_array(kEntries));
  for (int i = 0; i < kEntries; ++i) {
    const Ref<> bytes = make_bytes(2000);
    entries->store(i, bytes);
  }
  collect_concurrently();
  const StoredRef mirror = klass.mirror;
  const size_t before = heap::used();
  for (int i = 0; i < kEntries; i += 2) entries->store(i, nullptr);
  collect_concurrently();
  EXPECT_LT(heap::used(), before / 4 * 3);
  EXPECT_EQ(klass.mirror, mirror);
}

TEST_F(ConcurrentTest, GapsInPinnedRegionsAreUsedAgain) {
  start(64 * MiB);
  const StoredRef dropped = make_array(1000, Placement::Tenured);
  const StoredRef kept = root(make_array(1000, Placement::Tenured));
  collect_concurrently();
  EXPECT_EQ(dropped, make_array(1000, Placement::Tenured));
  EXPECT_GT(make_array(1000, Placement::Tenured).bits(), kept.bits());
}

TEST_F(ConcurrentTest, AClassLivesAsLongAsItsInstances) {
  start(16 * MiB);
  Class& doomed = define_class(false);
  Class& used = define_class(false);
  make(doomed, kNodeSize, Placement::Tenured);
  const Handle<> instance = root(make(used, kNodeSize));
  collect_concurrently();
  EXPECT_TRUE(doomed.has(trait::kDead));
  EXPECT_FALSE(used.has(trait::kDead));
  instance.set(nullptr);
  collect_concurrently();
  EXPECT_TRUE(used.has(trait::kDead));
}

TEST_F(ConcurrentTest, AYoungCollectionKeepsAWeakReferent) {
  start(16 * MiB);
  const Handle<> node = root(make_node(1));
  const Handle<> weak = root(make_reference(ReferenceKind::Weak, node));
  node.set(nullptr);
  collect_young();
  EXPECT_EQ(id_of(referent_of(weak)), 1);
  collect_concurrently();
  EXPECT_FALSE(referent_of(weak));
}

}  // namespace
}  // namespace ijen
