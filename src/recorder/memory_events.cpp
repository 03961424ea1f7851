#include "recorder/memory_events.h"

#include "base/flags.h"
#include "heap/heap.h"
#include "recorder/emit.h"
#include "recorder/store.h"
#include "thread/safepoint_counts.h"
#include "thread/safepoint_log.h"

namespace ijen::recorder {
namespace {

constinit std::atomic<int64_t> nanos_between_samples = 0, time_of_next_sample = 0;

// The first allocation that is reported after each interval is taken, and threads report in proportion to their bytes.
bool is_time_for_sample(int64_t time) {
  const int64_t interval = nanos_between_samples;
  int64_t due = time_of_next_sample.load(std::memory_order_relaxed);
  if (interval == 0 || interval == kForever) return interval == 0;
  return time >= due && time_of_next_sample.compare_exchange_strong(due, time + interval);
}

void sample_allocation(const events::Allocated& event, Times times) {
  Thread& thread = *Thread::current();
  const uint64_t allocated = heap::allocated_bytes(thread);
  std::optional<uint64_t>& last = state_of(thread).allocated_at_last_sample;
  if (!last) last = allocated - event.size;
  if (is_excluded(thread) || !is_time_for_sample(times.start)) return;
  emit("ObjectAllocationSample", times,
       {{"objectClass", &event.klass}, {"weight", allocated - *std::exchange(last, allocated)}});
}

struct Pauses {
  int64_t sum = 0;
  int64_t longest = 0;
};

// Of the collections that are under way.
class PauseTable {
 public:
  void add(uint64_t id, int64_t nanos) {
    // A collection that is given up never takes its row.
    constexpr size_t kMostRows = 16;
    const Locked locked(mutex_);
    Pauses& pauses = rows_[id];
    pauses = {pauses.sum + nanos, std::max(pauses.longest, nanos)};
    if (rows_.size() > kMostRows) rows_.erase(rows_.begin());
  }
  Pauses take(uint64_t id) {
    const Locked locked(mutex_);
    const auto row = rows_.extract(id);
    return row ? row.mapped() : Pauses();
  }

 private:
  Mutex<LockRank::Leaf> mutex_;
  std::map<uint64_t, Pauses> rows_;
};

PauseTable& pause_table() {
  static auto* const table = new PauseTable;
  return *table;
}

void record_collection(uint64_t id, Times times, heap::Collector collector, const char* cause) {
  const Pauses pauses = pause_table().take(id);
  emit("GarbageCollection", times,
       {{"gcId", id},
        {"name", recorded_name_of(collector)},
        {"cause", cause},
        {"sumOfPauses", pauses.sum},
        {"longestPause", pauses.longest}});
  if (collector != heap::Collector::Young) return emit("OldGarbageCollection", times, {{"gcId", id}});
  const uint64_t threshold = heap::policy_figures.tenuring_threshold.load().value_or(flags.MaxTenuringThreshold);
  emit("YoungGarbageCollection", times, {{"gcId", id}, {"tenuringThreshold", threshold}});
}

// The heap is committed in parts, so its bounds are given as if it started at 0 and were committed from there.
void record_heap(uint64_t id, int64_t time, const char* when, const heap::HeapUsage& usage) {
  const size_t reserved = std::max(flags.MaxHeapSize, usage.committed());
  emit("GCHeapSummary", at(time),
       {{"gcId", id},
        {"when", when},
        {"committedEnd", usage.committed()},
        {"committedSize", usage.committed()},
        {"reservedEnd", reserved},
        {"reservedSize", reserved},
        {"heapUsed", usage.used()}});
  if (heap::guise() != heap::Guise::G1) return;
  emit("G1HeapSummary", at(time),
       {{"gcId", id},
        {"when", when},
        {"edenUsedSize", usage[heap::Pool::Eden].used},
        {"edenTotalSize", usage[heap::Pool::Eden].committed},
        {"survivorUsedSize", usage[heap::Pool::Survivor].used},
        {"oldGenUsedSize", usage[heap::Pool::Tenured].used},
        {"numberOfRegions", usage.committed() / std::max<size_t>(flags.G1HeapRegionSize, MiB)}});
}

}  // namespace

const char* recorded_name_of(heap::Collector collector) {
  const bool is_young = collector == heap::Collector::Young;
  const bool is_cycle = collector == heap::Collector::Cycle;
  switch (heap::guise()) {
    case heap::Guise::Serial: return is_young ? "DefNew" : "SerialOld";
    case heap::Guise::Parallel: return is_young ? "ParallelScavenge" : "ParallelOld";
    case heap::Guise::Cms: return is_young ? "ParNew" : is_cycle ? "ConcurrentMarkSweep" : "SerialOld";
    case heap::Guise::G1: return is_young ? "G1New" : is_cycle ? "G1Old" : "G1Full";
    case heap::Guise::Z: return "Z";
    case heap::Guise::GenerationalZ: return is_young ? "ZGC Minor" : "ZGC Major";
    case heap::Guise::Shenandoah: break;
  }
  return "Shenandoah";
}

void throttle_allocation_samples(int64_t count, int64_t period_millis) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  nanos_between_samples = count == 0 ? kForever : count < 0 ? 0 : period_millis * kNanosPerMilli / count;
  time_of_next_sample = 0;
}

void restart_allocation_samples() {
  const Store store;
  for (RecordedThread* state : store.threads()) state->allocated_at_last_sample.reset();
}

void record(const events::Allocated& event) {
  const Times times = now();
  if (is_due("ObjectAllocationSample", times)) sample_allocation(event, times);
  emit(event.tlab_size != 0 ? "ObjectAllocationInNewTLAB" : "ObjectAllocationOutsideTLAB", times,
       {{"objectClass", &event.klass}, {"allocationSize", event.size}, {"tlabSize", event.tlab_size}});
}

void record(const events::CollectorWorked& event) {
  const Times times{event.start, event.end};
  switch (event.kind) {
    case events::CollectorWorked::Kind::Pause:
      pause_table().add(event.id, event.end - event.start);
      return emit("GCPhasePause", times, {{"gcId", event.id}, {"name", fmt::format("Pause {}", event.name)}});
    case events::CollectorWorked::Kind::Phase:
      return emit("GCPhaseConcurrent", times, {{"gcId", event.id}, {"name", fmt::format("Concurrent {}", event.name)}});
    case events::CollectorWorked::Kind::WholeCycle:
      return record_collection(event.id, times, heap::Collector::Cycle, "Concurrent GC");
  }
}

void record(const events::Collected& event) {
  const heap::Collection& collection = event.collection;
  record_heap(event.id, collection.start, "Before GC", collection.before);
  record_heap(event.id, collection.end, "After GC", collection.after);
  record_collection(event.id, {collection.start, collection.end}, collection.collector,
                    heap::name_of(collection.cause));
}

void record(const events::CollectedOnRequest& event) {
  const bool is_concurrent = flags.ExplicitGCInvokesConcurrent || heap::algorithm() == heap::Algorithm::Concurrent;
  emit("SystemGC", since(event.start), {{"invokedConcurrent", is_concurrent}});
}

void record(const events::SafepointEnded& event) {
  const SafepointRecord& safepoint = event.record;
  const int64_t origin = monotonic_nanos() - uptime_nanos();
  auto between = [&](int64_t start, int64_t end) { return Times{start - origin, end - origin}; };
  const uint64_t id = safepoint_counts.count;
  const Times stopping = between(safepoint.start, safepoint.all_stopped);
  emit("SafepointBegin", stopping, {{"safepointId", id}, {"totalThreadCount", safepoint.threads}});
  emit("SafepointStateSynchronization", stopping,
       {{"safepointId", id}, {"initialThreadCount", safepoint.threads}, {"iterations", 1}});
  emit("ExecuteVMOperation", between(safepoint.all_stopped, safepoint.work_done),
       {{"operation", safepoint.name},
        {"safepoint", true},
        {"blocking", true},
        {"caller", use_own_thread(*Thread::current())},
        {"safepointId", id}});
  emit("SafepointEnd", between(safepoint.work_done, safepoint.end), {{"safepointId", id}});
}

}  // namespace ijen::recorder
