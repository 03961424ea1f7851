#include "heap/reports/gc_log.h"

#include <sys/resource.h>

#include <tuple>

#include "base/flags.h"
#include "base/os.h"
#include "heap/reports/listener.h"
#include "object/vm_events.h"

namespace ijen::heap {
namespace {

std::string in_seconds(int64_t nanos) {
  return fmt::format("{}.{:02}s", nanos / 1'000'000'000, nanos / 10'000'000 % 100);
}

std::string change_of(const Usage& before, const Usage& after) {
  return fmt::format("{}K({}K)->{}K({}K)", before.used / KiB, before.committed / KiB, after.used / KiB,
                     after.committed / KiB);
}

std::pair<int64_t, int64_t> user_and_system_nanos() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  auto nanos = [](timeval time) { return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000; };
  return {nanos(usage.ru_utime), nanos(usage.ru_stime)};
}

const char* name_of(PausePhase phase) {
  switch (phase) {
    case PausePhase::BeforeEvacuation: return "Pre Evacuate Collection Set";
    case PausePhase::Evacuation: return "Evacuate Collection Set";
    case PausePhase::AfterEvacuation: return "Post Evacuate Collection Set";
    case PausePhase::Mark: return guise() == Guise::Parallel ? "Marking Phase" : "Phase 1: Mark live objects";
    case PausePhase::Compact: break;
  }
  // HotSpot's phases 2 and 3 are part of it.
  if (guise() == Guise::G1) return "Phase 4: Compact heap";
  return guise() == Guise::Parallel ? "Compaction Phase" : "Phase 4: Move objects";
}

}  // namespace

std::string in_milliseconds(int64_t nanos) { return fmt::format("{}.{:03}ms", nanos / 1'000'000, nanos / 1000 % 1000); }

void log_start_up(const HeapLimits& limits) {
  log(LogTag::Gc, "Using {}", name_of_algorithm());
  if (!log_enabled(LogTag::GcInit)) return;
  log(LogTag::GcInit, "CPUs: {0} total, {0} available", processor_count());
  log(LogTag::GcInit, "Memory: {}M", physical_memory() / MiB);
  log(LogTag::GcInit, "Compressed Oops: Enabled (Zero based)");
  if (uses_regions()) {
    const size_t size = flags.G1HeapRegionSize;
    log(LogTag::GcInit, "Heap Region Size: {}{}", size < MiB ? size / KiB : size / MiB, size < MiB ? 'K' : 'M');
  }
  log(LogTag::GcInit, "Heap Min Capacity: {}M", flags.MinHeapSize / MiB);
  log(LogTag::GcInit, "Heap Initial Capacity: {}M", limits.initial / MiB);
  log(LogTag::GcInit, "Heap Max Capacity: {}M", limits.max / MiB);
  if (algorithm() != Algorithm::Serial) log(LogTag::GcInit, "Parallel Workers: {}", flags.ParallelGCThreads);
  if (has_concurrent_cycles()) log(LogTag::GcInit, "Concurrent Workers: {}", flags.ConcGCThreads);
}

LoggedPause::LoggedPause(uint64_t id, const char* name, std::optional<CollectionCause> cause) : id_(id) {
  if (log_enabled(LogTag::Gc) || log_enabled(LogTag::GcStart)) {
    title_ = cause ? fmt::format("Pause {} ({})", name, name_of(*cause)) : fmt::format("Pause {}", name);
  }
  log(LogTag::GcStart, "GC({}) {}", id, title_);
  if (log_enabled(LogTag::GcMetaspace)) metaspace_ = collection_listener->metaspace_usage();
  if (log_enabled(LogTag::GcCpu)) std::tie(user_nanos_, system_nanos_) = user_and_system_nanos();
}

void LoggedPause::end_phase(PausePhase phase, std::optional<int64_t> end) {
  if (log_enabled(LogTag::GcPhases) || events::is_wanted<events::CollectorWorked>())
    ends_of_phases_.emplace_back(phase, end ? *end : uptime_nanos());
}

void LoggedPause::log_phases(const Collection& collection) const {
  if (ends_of_phases_.empty()) return;
  const bool is_full = collection.collector == Collector::Full;
  int64_t start = collection.start;
  auto log_until = [&](int64_t end, const char* name) {
    if (events::is_wanted<events::CollectorWorked>())
      events::report(events::CollectorWorked{events::CollectorWorked::Kind::PartOfPause, id_, name, start, end});
    const int64_t nanos = end - std::exchange(start, end);
    if (is_full) return log(LogTag::GcPhases, "GC({}) {} {}", id_, name, in_milliseconds(nanos));
    log(LogTag::GcPhases, "GC({})   {}: {:.2f}ms", id_, name, static_cast<double>(nanos) / 1e6);
  };
  for (const auto& [phase, end] : ends_of_phases_) log_until(end, name_of(phase));
  if (!is_full) log_until(collection.end, "Other");
}

void LoggedPause::end(const Collection& collection) const {
  if (log_enabled(LogTag::GcMetaspace)) {
    const std::string change = change_of(metaspace_, collection_listener->metaspace_usage());
    log(LogTag::GcMetaspace, "GC({}) Metaspace: {} NonClass: {} Class: {}", id_, change, change, change_of({}, {}));
  }
  if (log_enabled(LogTag::Gc)) {
    log(LogTag::Gc, "GC({}) {} {}M->{}M({}M) {}", id_, title_, collection.before.used() / MiB,
        collection.after.used() / MiB, collection.after.committed() / MiB,
        in_milliseconds(collection.end - collection.start));
  }
  if (log_enabled(LogTag::GcCpu)) {
    const auto [user, system] = user_and_system_nanos();
    log(LogTag::GcCpu, "GC({}) User={} Sys={} Real={}", id_, in_seconds(user - user_nanos_),
        in_seconds(system - system_nanos_), in_seconds(collection.end - collection.start));
  }
}

void log_evacuation_workers(uint64_t id, int used, int offered) {
  if (algorithm() != Algorithm::Serial)
    log(LogTag::GcTask, "GC({}) Using {} workers of {} for evacuation", id, used, offered);
}

void log_allocation_stall(const Thread& self, int64_t nanos) {
  if (!log_enabled(LogTag::Gc)) return;
  log(LogTag::Gc, "Allocation Stall ({}) {}", collection_listener->name_of_thread(self), in_milliseconds(nanos));
}

void log_generations(uint64_t id, const Collection& collection) {
  if (!log_enabled(LogTag::GcHeap)) return;
  constexpr const char* kNames[][2] = {{"DefNew", "Tenured"}, {"PSYoungGen", "ParOldGen"}, {"ParNew", "CMS"}};
  const auto& names = kNames[static_cast<int>(algorithm())];
  auto young = [](const HeapUsage& usage) {
    return Usage{0, usage[Pool::Eden].used + usage[Pool::Survivor].used,
                 usage[Pool::Eden].committed + usage[Pool::Survivor].committed};
  };
  auto change = [&](Pool pool) { return change_of(collection.before[pool], collection.after[pool]); };
  log(LogTag::GcHeap, "GC({}) {}: {} Eden: {} From: {}", id, names[0],
      change_of(young(collection.before), young(collection.after)), change(Pool::Eden), change(Pool::Survivor));
  log(LogTag::GcHeap, "GC({}) {}: {}", id, names[1], change(Pool::Tenured));
}

LoggedPhase::LoggedPhase(LogTag tag, uint64_t id, const char* name)
    : tag_(tag), id_(id), name_(name), start_(uptime_nanos()) {
  log(tag, "GC({}) Concurrent {}", id, name);
}

void LoggedPhase::end() const {
  if (events::is_wanted<events::CollectorWorked>()) {
    // G1 logs a cycle as one more phase, which ends after the cycle's last pause.
    using Kind = events::CollectorWorked::Kind;
    const Kind kind = algorithm() == Algorithm::G1 && tag_ == LogTag::Gc ? Kind::WholeCycle : Kind::Phase;
    events::report(events::CollectorWorked{kind, id_, name_, start_, uptime_nanos()});
  }
  log(tag_, "GC({}) Concurrent {} {}", id_, name_, in_milliseconds(uptime_nanos() - start_));
}

}  // namespace ijen::heap
