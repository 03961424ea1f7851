#include "service/memory_beans.h"

#include "loading/load.h"
#include "runtime/allocation.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "thread/root_table.h"

namespace ijen::service {
namespace {

// Of several threads that make the same bean, the first to finish wins.
class KeptBean {
 public:
  Ref<> get() const {
    const StoredRef* root = root_.load();
    return root != nullptr ? barrier::load(root) : nullptr;
  }

  Ref<> publish(Ref<> bean) {
    StoredRef* expected = nullptr;
    StoredRef* root = strong_roots().add(bean);
    if (!root_.compare_exchange_strong(expected, root)) strong_roots().remove(root);
    return get();
  }

 private:
  std::atomic<StoredRef*> root_ = nullptr;
};

constinit PerPool<KeptBean> pool_beans{};
constinit KeptBean manager_beans[static_cast<size_t>(Manager::Count)];

KeptBean& kept_bean_of(Manager manager) { return manager_beans[static_cast<size_t>(manager)]; }

int64_t first_threshold(bool is_supported) { return is_supported ? 0 : -1; }

}  // namespace

Throws<Ref<>> bean_of(Thread& thread, Pool pool) {
  if (const Ref<> bean = pool_beans[pool].get()) return bean;
  HandleScope scope(thread);
  const Handle<> name = scope.root(TRY(new_string(thread, name_of(pool))));
  const Value bean =
      TRY(upcall(thread, KnownMethod::ManagementFactoryHelper_createMemoryPool,
                 {name, is_heap(pool), first_threshold(has_usage_threshold(pool)), first_threshold(is_heap(pool))}));
  return pool_beans[pool].publish(bean.ref());
}

Throws<Ref<>> bean_of(Thread& thread, Manager manager) {
  KeptBean& kept = kept_bean_of(manager);
  if (const Ref<> bean = kept.get()) return bean;
  HandleScope scope(thread);
  const Handle<> name = scope.root(TRY(new_string(thread, name_of(manager))));
  if (!collector_of(manager))
    return kept.publish(TRY(upcall(thread, KnownMethod::ManagementFactoryHelper_createMemoryManager, {name})).ref());
  // The module jdk.management may have been left out.
  const bool has_extensions =
      TRY(find_boot_class(thread, Name(known::name_of(KnownClass::GarbageCollectorExtImpl)))) != nullptr;
  const KnownMethod create = has_extensions ? KnownMethod::GarbageCollectorExtImpl_createGarbageCollector
                                            : KnownMethod::ManagementFactoryHelper_createGarbageCollector;
  return kept.publish(TRY(upcall(thread, create, {name, nullptr})).ref());
}

Throws<Pool> pool_of_bean(Thread& thread, Handle<> bean) {
  if (!bean) return raise(thread, JavaError::NullPointer);
  for (const Pool pool : shown_pools()) {
    if (pool_beans[pool].get() == bean.get()) return pool;
  }
  return raise(thread, JavaError::IllegalArgument, "Invalid memory pool");
}

Throws<Manager> manager_of_bean(Thread& thread, Handle<> bean) {
  if (!bean) return raise(thread, JavaError::NullPointer);
  for (const Manager manager : shown_managers()) {
    if (kept_bean_of(manager).get() == bean.get()) return manager;
  }
  return raise(thread, JavaError::IllegalArgument, "Invalid memory manager");
}

Throws<heap::Collector> collector_of_bean(Thread& thread, Handle<> bean) {
  const Manager manager = TRY(manager_of_bean(thread, bean));
  if (const std::optional<heap::Collector> collector = collector_of(manager)) return *collector;
  return raise(thread, JavaError::IllegalArgument, "Invalid GC memory manager");
}

Throws<Ref<>> new_memory_usage(Thread& thread, const Usage& usage) {
  auto bytes = [](size_t size) { return static_cast<int64_t>(size); };
  return upcall_constructor(thread, KnownMethod::MemoryUsage_new,
                            {bytes(usage.init), bytes(usage.used), bytes(usage.committed), bytes(usage.max)});
}

Throws<> store_usages(Thread& thread, Handle<ObjectArray> array, const PerPool<Usage>& usages) {
  if (!array) return raise(thread, JavaError::NullPointer);
  const std::span<const Pool> pools = shown_pools();
  if (static_cast<size_t>(array->length()) != pools.size()) return raise(thread, JavaError::IllegalArgument);
  for (size_t i = 0; i < pools.size(); ++i) {
    const Ref<> usage = TRY(new_memory_usage(thread, usages[pools[i]]));
    array->store(i, usage);
  }
  return {};
}

}  // namespace ijen::service
