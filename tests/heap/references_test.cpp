// Each kind of reference, in young collections, full ones and concurrent cycles.
#include <gmock/gmock.h>
#include <unistd.h>

#include "heap/heap_fixture.h"
#include "thread/root_table.h"

namespace ijen {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

enum class Reach : uint8_t { Young, Full, Concurrent };

class ReferencesTest : public HeapTest, public testing::WithParamInterface<std::tuple<heap::Algorithm, Reach>> {
 protected:
  // Soft references never expire unless a test says so, however long the process has run.
  void SetUp() override {
    algorithm_ = std::get<heap::Algorithm>(GetParam());
    start(16 * MiB, [] { flags.SoftRefLRUPolicyMSPerMB = INT64_MAX; });
  }
  static Reach reach() { return std::get<Reach>(GetParam()); }
  void collect() {
    if (reach() == Reach::Young) return collect_young();
    if (reach() == Reach::Full) return collect_full();
    collect_concurrently();
  }
  Handle<> refer(ReferenceKind kind, Handle<> referent) { return root(make_reference(kind, referent)); }
};

TEST_P(ReferencesTest, WeakAndPhantomFollowTheirReferentUntilItDies) {
  const Handle<> node = root(make_node(1));
  const Handle<> weak = refer(ReferenceKind::Weak, node);
  const Handle<> phantom = refer(ReferenceKind::Phantom, node);
  const Handle<> holder = root(make_node(2));  // So that the trace finds the references before the node.
  holder->set(kLeft, node.get());
  node.set(nullptr);
  collect();
  EXPECT_EQ(referent_of(weak), holder->get<Ref<>>(kLeft));
  EXPECT_EQ(referent_of(phantom), holder->get<Ref<>>(kLeft));
  EXPECT_FALSE(heap::has_pending_references());

  holder.set(nullptr);
  collect();
  EXPECT_FALSE(referent_of(weak));
  EXPECT_FALSE(referent_of(phantom));
  collect();  // The pending list is a root.
  EXPECT_THAT(take_pending(), UnorderedElementsAre(weak.get(), phantom.get()));
}

TEST_P(ReferencesTest, EachOfManyIsPendingOnce) {
  constexpr int kCount = 20'000;  // Enough for several workers.
  const Handle<ObjectArray> references = root(make_array(kCount)), nodes = root(make_array(kCount));
  for (int i = 0; i < kCount; ++i) {
    HandleScope scope(thread());
    const Handle<> node = scope.root(make_node(i));
    nodes->store(i, node.get());
    const Ref<> reference = make_reference(ReferenceKind::Weak, node);
    references->store(i, reference);
  }
  for (int i = 0; i < kCount; i += 2) nodes->store(i, nullptr);
  collect_full();
  for (int i = 0; i < kCount; ++i) ASSERT_EQ(referent_of(references->at(i)), nodes->at(i));
  EXPECT_EQ(take_pending().size(), size_t{kCount} / 2);
}

TEST_P(ReferencesTest, AnUnreachableReferenceIsNotEnqueued) {
  const Handle<> node = root(make_node(1));
  make_reference(ReferenceKind::Weak, node);
  node.set(nullptr);
  collect();
  EXPECT_THAT(take_pending(), IsEmpty());
}

TEST_P(ReferencesTest, FinalizationComesBetweenWeakAndPhantom) {
  const Handle<> node = root(make_node(1));
  const Handle<> child = root(make_node(2));
  node->set(kLeft, child.get());
  const Handle<> weak = refer(ReferenceKind::Weak, child);
  const Handle<> finalizer = refer(ReferenceKind::Final, node);
  const Handle<> phantom = refer(ReferenceKind::Phantom, child);
  StoredRef* weak_root = weak_roots().add(child.get());
  weak_table_ = {child.get()};
  node.set(nullptr);
  child.set(nullptr);

  for (int round = 0; round < 2; ++round) {
    collect();
    const auto kept = referent_of(finalizer)->get<Ref<>>(kLeft);
    EXPECT_EQ(id_of(kept), 2);
    EXPECT_THAT((std::vector<Ref<>>{referent_of(phantom), *weak_root, weak_table_[0]}), testing::Each(kept));
  }
  EXPECT_FALSE(referent_of(weak));
  EXPECT_THAT(take_pending(), UnorderedElementsAre(weak.get(), finalizer.get()));

  known::Reference_referent.set(finalizer, nullptr);
  collect();
  EXPECT_THAT(take_pending(), ElementsAre(phantom.get()));
  EXPECT_FALSE(*weak_root);
  EXPECT_FALSE(weak_table_[0]);
  weak_roots().remove(weak_root);
}

TEST_P(ReferencesTest, FinalizableObjectsInACycleAreFinalizedTogether) {
  const Handle<> first = root(make_node(1));
  const Handle<> second = root(make_node(2));
  first->set(kLeft, second.get());
  second->set(kLeft, first.get());
  const Handle<> of_first = refer(ReferenceKind::Final, first);
  const Handle<> of_second = refer(ReferenceKind::Final, second);
  first.set(nullptr);
  second.set(nullptr);
  collect();
  EXPECT_THAT(take_pending(), UnorderedElementsAre(of_first.get(), of_second.get()));
  EXPECT_EQ(referent_of(of_first)->get<Ref<>>(kLeft), referent_of(of_second));
}

TEST_P(ReferencesTest, AnUnusedSoftReferenceExpires) {
  const Handle<> node = root(make_node(1));
  const Handle<> soft = refer(ReferenceKind::Soft, node);
  node.set(nullptr);
  usleep(2000);
  collect();
  collect();
  EXPECT_EQ(id_of(referent_of(soft)), 1);
  flags.SoftRefLRUPolicyMSPerMB = 0;
  collect();
  EXPECT_FALSE(referent_of(soft));
  EXPECT_THAT(take_pending(), ElementsAre(soft.get()));
}

TEST_P(ReferencesTest, SoftReferencesGiveWayBeforeTheHeapIsFull) {
  const Handle<> bytes = root<Object>(make_bytes(9 * MiB));
  const Handle<> soft = refer(ReferenceKind::Soft, bytes);
  bytes.set(nullptr);
  collect();
  EXPECT_TRUE(referent_of(soft));
  EXPECT_TRUE(make_bytes(9 * MiB));
  EXPECT_FALSE(referent_of(soft));
}

TEST_P(ReferencesTest, OnlyAMarkingClearsAnOldReference) {
  const Handle<> node = root(make_node(1));
  const Handle<> weak = root(make_reference(ReferenceKind::Weak, node, Placement::Tenured));
  node.set(nullptr);
  collect();
  EXPECT_EQ(referent_of(weak) ? id_of(referent_of(weak)) : 0, reach() == Reach::Young ? 1 : 0);
}

INSTANTIATE_TEST_SUITE_P(Pauses, ReferencesTest,
                         testing::Combine(testing::ValuesIn(heap::kPausingAlgorithms),
                                          testing::Values(Reach::Young, Reach::Full)));
INSTANTIATE_TEST_SUITE_P(Cycles, ReferencesTest,
                         testing::Combine(testing::Values(heap::Algorithm::Cms, heap::Algorithm::G1),
                                          testing::Values(Reach::Concurrent)));
// Its young collections take every reference for a strong one.
INSTANTIATE_TEST_SUITE_P(BesideTheProgram, ReferencesTest,
                         testing::Combine(testing::Values(heap::Algorithm::Concurrent),
                                          testing::Values(Reach::Full, Reach::Concurrent)));

}  // namespace
}  // namespace ijen
