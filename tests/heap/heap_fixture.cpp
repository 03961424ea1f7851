#include "heap/heap_fixture.h"

#include "heap/reports/listener.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

class DeafListener final : public heap::CollectionListener {
 public:
  DeafListener() { heap::collection_listener.connect(*this); }

 private:
  heap::NonHeapUsage sample_usage() override { return {}; }
  void collection_ended(const heap::Collection& /*collection*/) override {}
  void before_full_collection(std::span<Thread* const> /*threads*/) override {}
  void after_full_collection(std::span<Thread* const> /*threads*/) override {}
  heap::Usage metaspace_usage() override { return {}; }
  std::string name_of_thread(const Thread& /*thread*/) override { return {}; }
};
DeafListener listener;

}  // namespace
namespace {

constexpr uint32_t kMirrorSize = 16, kReferenceSize = 32;

void lay_out_known_fields() {
  known::Class_mirror_size.offset = FieldOffset{8};
  known::Class_static_reference_count.offset = FieldOffset{12};
  known::SoftReference_clock.offset = FieldOffset{kMirrorSize + 8};
  known::Reference_referent.offset = FieldOffset{12};
  known::Reference_next.offset = FieldOffset{16};
  known::Reference_discovered.offset = FieldOffset{20};
  known::SoftReference_timestamp.offset = FieldOffset{24};
}

Meta<Class>& soft_reference_class() { return known::classes[static_cast<int>(KnownClass::SoftReference)]; }

}  // namespace

AttachedThread::AttachedThread() : thread_(Thread::create()) {
  thread_->bind_to_os_thread(MiB);
  ThreadList(nullptr).add(*thread_);
  thread_->start_running();
}

AttachedThread::~AttachedThread() {
  heap::retire_tlab(*thread_);
  ThreadList(thread_).remove(*thread_);
  thread_->stop_running();
  thread_->unbind();
  thread_->destroy();
}

void HeapTest::start(size_t max_heap, const std::function<void()>& configure) {
  flags = {};
  flags.MaxHeapSize = max_heap;
  flags.VerifyHeap = true;
  flags.IdleCollectionDelay = 0;
  flags.ParallelGCThreads = 3;
  flags.ConcGCThreads = 2;
  flags.UseSerialGC = algorithm_ == heap::Algorithm::Serial;
  flags.UseParallelGC = algorithm_ == heap::Algorithm::Parallel;
  flags.UseConcMarkSweepGC = algorithm_ == heap::Algorithm::Cms;
  flags.UseZGC = algorithm_ == heap::Algorithm::Concurrent;
  flags.mark_set(Flag::ExplicitGCInvokesConcurrent);  // So that it is off for every collector.
  configure();
  ASSERT_EQ(heap::initialize(*this), std::nullopt);
  main_thread_.emplace();

  lay_out_known_fields();
  mirror_class_ = &make_class(ClassKind::Mirror, kMirrorSize, {});
  node_class_ = &make_class(ClassKind::Instance, kNodeSize, {kLeft, 2});
  array_class_ = &make_class(ClassKind::ObjectArray, 0, {});
  array_class_->element_type = BasicType::Reference;
  bytes_class_ = &make_class(ClassKind::PrimitiveArray, 0, {});
  bytes_class_->element_type = BasicType::Byte;
  for (const auto kind : {ReferenceKind::Soft, ReferenceKind::Weak, ReferenceKind::Final, ReferenceKind::Phantom}) {
    Class& klass = make_class(ClassKind::Reference, kReferenceSize, {16, 2});
    klass.reference_kind = kind;
    reference_classes_[static_cast<int>(kind)] = &klass;
  }
  soft_reference_class() = &define_class(true);  // Only its mirror matters, which holds the clock.
  heap::allow_collections();
}

void HeapTest::TearDown() {
  main_thread_.reset();
  heap::release();
  soft_reference_class() = nullptr;
  classes_with_mirrors_.clear();
  permanent_classes_.clear();
  flags = {};
}

Class& HeapTest::make_class(ClassKind kind, uint32_t instance_size, ReferenceRun run) {
  Class& klass = *arena_.make<Class>();
  klass.name = Name("Sample");
  klass.kind = kind;
  klass.instance_size = instance_size;
  klass.runs = arena_.make<ReferenceRun>(run);
  klass.run_count = run.count != 0 ? 1 : 0;
  return klass;
}

Class& HeapTest::define_class(bool is_permanent) {
  constexpr uint32_t kWithStatics = kMirrorSize + 16;
  Class& klass = make_class(ClassKind::Instance, kNodeSize, {kLeft, 2});
  klass.mirror = make(*mirror_class_, kWithStatics, Placement::Tenured);
  known::Class_mirror_size.set(klass.mirror, kWithStatics);
  known::Class_static_reference_count.set(klass.mirror, 1);
  classes_with_mirrors_.push_back(&klass);
  if (is_permanent) permanent_classes_.push_back(&klass);
  return klass;
}

StoredRef* HeapTest::static_of(const Class& klass) { return klass.mirror->address_at<StoredRef>(kMirrorSize); }

Ref<> HeapTest::make(Class& klass, size_t size, Placement placement) {
  auto* object = static_cast<Object*>(placement == Placement::Young ? heap::allocate(thread(), size)
                                                                    : heap::allocate_slow(thread(), size, placement));
  if (object != nullptr) object->set_class(klass);
  return Ref<>(object);
}

Ref<> HeapTest::make_node(int32_t id, Placement placement) {
  const Ref<> node = make(*node_class_, kNodeSize, placement);
  if (node) node->set(kId, id);
  return node;
}

Ref<ObjectArray> HeapTest::make_array(int32_t length, Placement placement) {
  const Ref<> array = make(*array_class_, Array::size_for(BasicType::Reference, length), placement);
  if (array) array->set(Array::kLengthOffset, length);
  return array.as<ObjectArray>();
}

Ref<ByteArray> HeapTest::make_bytes(size_t length) {
  const Ref<> array = make(*bytes_class_, Array::size_for(BasicType::Byte, length));
  if (array) array->set(Array::kLengthOffset, static_cast<int32_t>(length));
  return array.as<ByteArray>();
}

Ref<> HeapTest::make_reference(ReferenceKind kind, Handle<> referent, Placement placement) {
  const Ref<> reference = make(*reference_classes_[static_cast<int>(kind)], kReferenceSize, placement);
  if (!reference) return nullptr;
  known::Reference_referent.set(reference, referent.get());
  known::SoftReference_timestamp.set(reference, known::SoftReference_clock.get(soft_reference_class()->mirror));
  return reference;
}

std::vector<StoredRef> HeapTest::take_pending() {
  std::vector<StoredRef> references;
  for (Ref<> next = heap::take_pending_references(); next;) {
    references.push_back(next);
    next = known::Reference_discovered.get(next);
    known::Reference_discovered.set(references.back(), nullptr);
  }
  return references;
}

void HeapTest::collect_young() {
  auto count = [] { return count_of(heap::Collector::Young) + count_of(heap::Collector::Full); };
  bool has_begun = false;
  for (const uint64_t before = count(); count() == before;) {
    // More garbage could make a second one due.
    has_begun |= barrier::is_evacuating();
    if (!has_begun) {
      ASSERT_TRUE(make_bytes(16 * KiB));
    }
    const Stopped stopped(thread());
  }
}

void HeapTest::collect_concurrently() {
  flags.ExplicitGCInvokesConcurrent = true;
  heap::collect(thread(), CollectionCause::SystemGc);
  flags.ExplicitGCInvokesConcurrent = false;
}

void heap::PrintTo(Algorithm algorithm, std::ostream* out) {
  constexpr const char* kNames[] = {"Serial", "Parallel", "Cms", "G1", "Concurrent"};
  *out << kNames[static_cast<int>(algorithm)];
}

void HeapTest::visit_permanent_classes(RefVisitor mark) {
  for (Class* klass : permanent_classes_) mark(klass->mirror);
}

bool HeapTest::has_dead_classes(FunctionRef<bool(Ref<>)> is_alive) {
  return std::ranges::any_of(classes_with_mirrors_, [&](const Class* klass) { return !is_alive(klass->mirror); });
}

void HeapTest::unload_classes(FunctionRef<bool(Ref<>)> is_alive) {
  std::erase_if(classes_with_mirrors_, [&](Class* klass) {
    if (is_alive(klass->mirror)) return false;
    klass->traits |= trait::kDead;
    klass->instance_size = UINT32_MAX;  // Whoever parses one of its objects now goes astray.
    return true;
  });
}

void HeapTest::visit_class_references(RefVisitor update) {
  for (Class* klass : classes_with_mirrors_) update(klass->mirror);
}

void HeapTest::visit_weak_tables(RefVisitor update) {
  for (StoredRef& entry : weak_table_) update(entry);
}

}  // namespace ijen
