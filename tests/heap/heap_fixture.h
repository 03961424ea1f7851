// A heap with no VM around it: hand-made classes, and real threads that have no Java frames.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "base/flags.h"
#include "heap/heap.h"
#include "heap/reports/statistics.h"
#include "object/shape.h"
#include "thread/handle.h"

namespace ijen {

// Makes the calling OS thread a listed, running Thread.
class AttachedThread {
 public:
  AttachedThread();
  ~AttachedThread();
  Thread& operator*() const { return *thread_; }

 private:
  Thread* thread_;
};

class HeapTest : public testing::Test, private HeapClient {
 protected:
  // A node has an id and two references; a Reference has an id too.
  static constexpr FieldOffset kId{8}, kLeft{12}, kRight{16};
  static constexpr int kNodeSize = 24;

  // With the heap checker on, unless `configure` turns it off.
  void start(
      size_t max_heap, const std::function<void()>& configure = [] {});
  void TearDown() override;

  static Thread& thread() { return *Thread::current(); }
  template <class T>
  static Handle<T> root(Ref<T> object) {
    return make_handle(thread(), object);
  }

  // Each gives null if the heap is full.
  static Ref<> make(Class& klass, size_t size, Placement placement = Placement::Young);
  Ref<> make_node(int32_t id, Placement placement = Placement::Young);
  Ref<ObjectArray> make_array(int32_t length, Placement placement = Placement::Young);
  Ref<ByteArray> make_bytes(size_t length);
  Ref<> make_reference(ReferenceKind kind, Handle<> referent, Placement placement = Placement::Young);
  // A class of nodes with a mirror, which has one static reference.
  Class& define_class(bool is_permanent);
  static StoredRef* static_of(const Class& klass);

  static int32_t id_of(Ref<> node) { return node->get<int32_t>(kId); }
  static Ref<> referent_of(Ref<> reference) { return barrier::load_weak(known::Reference_referent.address(reference)); }
  static uint32_t age_of(Ref<> object) { return (object->status() & status::kAgeMask) >> status::kAgeShift; }
  static size_t used_in(heap::Pool pool) { return heap::current_usage()[pool].used; }
  static uint64_t count_of(heap::Collector collector) { return heap::totals_of(collector).count; }
  static std::vector<StoredRef> take_pending();

  // By making garbage until there is a collection.
  void collect_young();
  static void collect_full() { heap::collect(thread(), CollectionCause::SystemGc); }

  // Waits for one that starts after the call.
  static void collect_concurrently();

  heap::Algorithm algorithm_ = heap::Algorithm::Serial;  // For start().
  std::vector<StoredRef> weak_table_;

 private:
  Class& make_class(ClassKind kind, uint32_t instance_size, ReferenceRun run);

  void visit_permanent_classes(RefVisitor mark) override;
  void unload_classes(FunctionRef<bool(Ref<>)> is_alive) override;
  bool prepare_unloading(FunctionRef<bool(Ref<>)> /*is_alive*/, const SafepointTurn& /*turn*/) override { return true; }
  bool try_to_begin_unloading(const FunctionRef<bool(Ref<>)>& /*is_alive*/) override { return false; }
  void finish_unloading(FunctionRef<bool(Ref<>)> /*is_alive*/, const SafepointTurn& /*turn*/) override {}
  void visit_class_references(RefVisitor update) override;
  void visit_weak_tables(RefVisitor update) override;
  void visit_young_weak_tables(size_t part, RefVisitor update, FunctionRef<bool(Ref<>)> /*is_young*/) override {
    if (part == 0) visit_weak_tables(update);
  }
  bool has_dead_classes(FunctionRef<bool(Ref<>)> is_alive) override;
  void visit_constants(RefVisitor /*update*/) override {}
  void visit_recent_constants(RefVisitor /*update*/, FunctionRef<bool(Ref<>)> /*may_move*/) override {}
  void find_constants_that_may_move(FunctionRef<bool(Ref<>)> /*may_move*/) override {}
  void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> /*is_alive*/, RefVisitor /*mark*/) override {}
  void give_back_native_memory(Thread& /*thread*/) override {}

  Arena arena_;
  Class* node_class_ = nullptr;
  Class* array_class_ = nullptr;
  Class* bytes_class_ = nullptr;
  Class* mirror_class_ = nullptr;
  Class* reference_classes_[static_cast<int>(ReferenceKind::Phantom) + 1] = {};
  std::vector<Class*> classes_with_mirrors_;
  std::vector<Class*> permanent_classes_;
  std::optional<AttachedThread> main_thread_;
};

// A test that runs once for each of some algorithms.
class CollectorTest : public HeapTest, public testing::WithParamInterface<heap::Algorithm> {
 protected:
  CollectorTest() { algorithm_ = GetParam(); }
};

namespace heap {

// Those that move objects only in pauses, and all.
inline constexpr Algorithm kPausingAlgorithms[] = {Algorithm::Serial, Algorithm::Parallel, Algorithm::Cms,
                                                   Algorithm::G1};
inline constexpr Algorithm kAlgorithms[] = {Algorithm::Serial, Algorithm::Parallel, Algorithm::Cms, Algorithm::G1,
                                            Algorithm::Concurrent};

// GoogleTest looks for this name.
void PrintTo(Algorithm algorithm, std::ostream* out);  // NOLINT(readability-identifier-naming)

}  // namespace heap

}  // namespace ijen
