#include "heap/concurrent/report.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/reports/listener.h"
#include "object/observer.h"

namespace ijen::heap {
namespace {

double millis_between(int64_t start, int64_t end) { return static_cast<double>(end - start) / 1e6; }

std::string share_of_heap(size_t used) { return fmt::format("{}M({}%)", used / MiB, used * 100 / flags.MaxHeapSize); }

}  // namespace

Report::Report(const Spaces& spaces, Kind kind, uint64_t id, CollectionCause cause)
    : spaces_(spaces), kind_(kind), id_(id) {
  collection_listener->collection_begins();
  collection_ = {.collector = kind == Kind::Minor ? Collector::Young : Collector::Full,
                 .cause = cause,
                 .start = uptime_nanos(),
                 .end = 0,
                 .before = spaces.usage(),
                 .after = {}};
  if (log_enabled(LogTag::Gc)) log(LogTag::Gc, "{}", title());
}

std::string Report::title() const {
  return fmt::format("GC({}) {} Collection ({})", id_, kind_ == Kind::Minor ? "Minor" : "Major",
                     name_of(collection_.cause));
}

void Report::pause(const SafepointTurn& turn, const char* name, SafepointWork work, Thread::Handshake afterwards) {
  end_phase();
  int64_t start = 0;
  int64_t end = 0;
  auto timed_work = [&](std::span<Thread* const> threads) {
    start = uptime_nanos();
    if (is_observed(Notice::Pauses)) observer->pause(true);
    work(threads);
    if (is_observed(Notice::Pauses)) observer->pause(false);
    end = uptime_nanos();
  };
  turn.stop_the_world(timed_work, afterwards);
  log(LogTag::GcPhases, "GC({}) {}: Pause {} {:.3f}ms", id_, generation(), name, millis_between(start, end));
}

void Report::enter_phase(const char* name) {
  end_phase();
  phase_ = name;
  phase_start_ = uptime_nanos();
}

void Report::end_phase() {
  if (phase_ == nullptr) return;
  log(LogTag::GcPhases, "GC({}) {}: Concurrent {} {:.3f}ms", id_, generation(), std::exchange(phase_, nullptr),
      millis_between(phase_start_, uptime_nanos()));
}

void Report::end(bool has_covered_old) {
  end_phase();
  collection_.end = uptime_nanos();
  collection_.after = spaces_.usage();
  collection_.has_covered_old = has_covered_old;
  record_collection(collection_);
  if (!log_enabled(LogTag::Gc)) return;
  log(LogTag::Gc, "{} {}->{} {:.3f}s", title(), share_of_heap(collection_.before.used()),
      share_of_heap(collection_.after.used()), millis_between(collection_.start, collection_.end) / 1000);
}

}  // namespace ijen::heap
