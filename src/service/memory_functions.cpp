// The table's functions for MemoryMXBean and the beans of pools, managers and collectors.
#include <vector>

#include "jdk/libraries.h"
#include "runtime/exceptions.h"
#include "service/arrays.h"
#include "service/heap_dump.h"
#include "service/memory_beans.h"
#include "service/notifications.h"
#include "service/table.h"

namespace ijen::service {
namespace {

// The JDK sets a high and a low threshold, always to the same value, and gives its sensor with the high one.
enum class ThresholdType : int32_t { UsageHigh = 901, UsageLow, CollectionUsageHigh, CollectionUsageLow };

// These two have the layouts that libmanagement_ext expects.
struct GcAttribute {
  const char* name;
  char type;
  const char* description;
};

struct GcStatistics {
  jlong number;
  jlong start_millis;
  jlong end_millis;
  jobjectArray before;
  jobjectArray after;
  jint attribute_capacity;
  jvalue* attributes;
  jint attribute_count;
};

template <class Id>
Throws<Ref<>> bean_array(Thread& thread, KnownClass element, const std::vector<Id>& ids) {
  const Handle<ObjectArray> array = TRY(new_rooted_array(thread, element, ids.size()));
  for (size_t i = 0; i < ids.size(); ++i) {
    const Ref<> bean = TRY(bean_of(thread, ids[i]));
    array->store(i, bean);
  }
  return array.get();
}

// Here and in the next, null asks for all.
Throws<Ref<>> pools_of(Thread& thread, Handle<> manager_bean) {
  std::vector<Pool> pools(shown_pools().begin(), shown_pools().end());
  if (manager_bean) {
    const Manager manager = TRY(manager_of_bean(thread, manager_bean));
    std::erase_if(pools, [&](Pool pool) { return !manages(manager, pool); });
  }
  return bean_array(thread, KnownClass::MemoryPoolMXBean, pools);
}

Throws<Ref<>> managers_of(Thread& thread, Handle<> pool_bean) {
  std::vector<Manager> managers = shown_managers();
  if (pool_bean) {
    const Pool pool = TRY(pool_of_bean(thread, pool_bean));
    std::erase_if(managers, [&](Manager manager) { return !manages(manager, pool); });
  }
  return bean_array(thread, KnownClass::MemoryManagerMXBean, managers);
}

Throws<Ref<>> total_usage(Thread& thread, bool of_heap) {
  return new_memory_usage(thread, of_heap ? heap_usage() : non_heap_usage());
}

Throws<Ref<>> pool_usage(Thread& thread, Handle<> bean) {
  return new_memory_usage(thread, usage_of(TRY(pool_of_bean(thread, bean))));
}

Throws<Ref<>> pool_peak_usage(Thread& thread, Handle<> bean) {
  return new_memory_usage(thread, peak_usage_of(TRY(pool_of_bean(thread, bean))));
}

Throws<Ref<>> pool_collection_usage(Thread& thread, Handle<> bean) {
  const std::optional<Usage> usage = usage_after_collection(TRY(pool_of_bean(thread, bean)));
  if (!usage) return nullptr;
  return new_memory_usage(thread, *usage);
}

Threshold kind_of(ThresholdType type) {
  const bool is_of_usage = type == ThresholdType::UsageHigh || type == ThresholdType::UsageLow;
  return is_of_usage ? Threshold::Usage : Threshold::CollectionUsage;
}

Throws<> set_pool_sensor(Thread& thread, Handle<> bean, ThresholdType type, Handle<> sensor) {
  return set_sensor(thread, TRY(pool_of_bean(thread, bean)), kind_of(type), sensor);
}

Throws<int64_t> set_pool_threshold(Thread& thread, Handle<> bean, ThresholdType type, int64_t bytes) {
  return static_cast<int64_t>(set_threshold(TRY(pool_of_bean(thread, bean)), kind_of(type), bytes));
}

int32_t describe_gc_attributes(Thread& /*thread*/, Handle<> /*bean*/, GcAttribute* attributes, int32_t capacity) {
  if (capacity < 1) return 0;
  attributes[0] = {"GcThreadCount", 'I', "Number of GC threads"};
  return 1;
}

Throws<> describe_last_collection(Thread& thread, Handle<> bean, GcStatistics* statistics) {
  const CollectionReport report = last_collection(TRY(collector_of_bean(thread, bean)));
  statistics->number = static_cast<jlong>(report.number);
  if (report.number == 0) return {};
  statistics->start_millis = report.start_millis;
  statistics->end_millis = report.end_millis;
  statistics->attribute_count = 1;
  if (statistics->attribute_capacity >= 1) statistics->attributes[0].i = heap::worker_count();
  TRY(store_usages(thread, handle_of(thread, statistics->before).as<ObjectArray>(), report.before));
  return store_usages(thread, handle_of(thread, statistics->after).as<ObjectArray>(), report.after);
}

Throws<> enable_gc_notifications(Thread& thread, Handle<> bean, bool enabled) {
  return set_collection_notifications(thread, TRY(collector_of_bean(thread, bean)), enabled);
}

Throws<int32_t> dump_heap_for_bean(Thread& thread, Handle<> file, bool only_live) {
  if (!file) return raise(thread, JavaError::NullPointer, "Output file name cannot be null.");
  const std::string path = TRY(to_platform_text(thread, file));
  const HeapDumpResult result = dump_heap(thread, {.path = path, .collects_first = only_live});
  if (!result.error.empty()) return raise_text(thread, JavaError::Io, result.error);
  return 0;
}

}  // namespace

void add_memory_functions(ManagementTable& table) {
  table.set<pools_of>(Entry::GetMemoryPools);
  table.set<managers_of>(Entry::GetMemoryManagers);
  table.set<total_usage>(Entry::GetMemoryUsage);
  table.set<pool_usage>(Entry::GetMemoryPoolUsage);
  table.set<pool_peak_usage>(Entry::GetPeakMemoryPoolUsage);
  table.set<pool_collection_usage>(Entry::GetPoolCollectionUsage);
  table.set<set_pool_sensor>(Entry::SetPoolSensor);
  table.set<set_pool_threshold>(Entry::SetPoolThreshold);
  table.set<describe_gc_attributes>(Entry::GetGCExtAttributeInfo);
  table.set<describe_last_collection>(Entry::GetLastGCStat);
  table.set<enable_gc_notifications>(Entry::SetGCNotificationEnabled);
  table.set<dump_heap_for_bean>(Entry::DumpHeap);
}

}  // namespace ijen::service
