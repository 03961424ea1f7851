#include "heap/concurrent/report.h"

#include "base/os.h"
#include "object/observer.h"
#include "object/vm_events.h"

namespace ijen::heap {

Report::Report(const Spaces& spaces, Kind kind, uint64_t id, CollectionCause cause)
    : spaces_(spaces),
      id_(id),
      collection_(begin_collection(kind == Kind::Minor ? Collector::Young : Collector::Full, cause)) {
  log_collection_start(id_, collection_);
  if (kind == Kind::Minor) log_part_start(id_, part());
}

Report::Report(const Report& major, CollectionCause cause)
    : spaces_(major.spaces_), id_(major.id_), collection_(begin_collection(Collector::Young, cause)) {
  collection_.is_part_of_major = true;
  log_part_start(id_, part());
}

Report::~Report() {
  if (!has_ended_ && !collection_.is_part_of_major) log_collection_aborted(id_, collection_);
}

Collection Report::begin_collection(Collector collector, CollectionCause cause) const {
  const HeapUsage usage = spaces_.usage();
  return {.collector = collector,
          .cause = cause,
          .start = uptime_nanos(),
          .before = usage,
          .non_heap_before = sample_usage(usage)};
}

void Report::begin_old_generation(CollectionCause cause) {
  collection_.cause = cause;
  old_work_ = begin_collection(Collector::Full, cause);
  log_part_start(id_, part());
}

CollectionPart Report::part() const {
  if (collection_.collector == Collector::Full) return CollectionPart::OldOfMajor;
  return collection_.is_part_of_major ? CollectionPart::YoungOfMajor : CollectionPart::Minor;
}

void Report::pause(const SafepointTurn& turn, Step step, SafepointWork work, Thread::Handshake afterwards) {
  end_phase();
  LoggedStep logged{id_, part(), step};
  logged.log_start();
  int64_t end = 0;
  auto timed_work = [&](std::span<Thread* const> threads) {
    logged.start = uptime_nanos();
    if (is_observed(Notice::Pauses)) observer->pause(true);
    work(threads);
    if (is_observed(Notice::Pauses)) observer->pause(false);
    end = uptime_nanos();
  };
  turn.stop_the_world(name_of_safepoint(step, part()), timed_work, afterwards);
  logged.log_end(end, {});
  record_collection({.collector = part() == CollectionPart::Minor ? Collector::YoungPauses : Collector::FullPauses,
                     .cause = collection_.cause,
                     .start = logged.start,
                     .end = end,
                     .pause_name = name_of(step)});
}

void Report::enter_phase(Step step) {
  end_phase();
  const HeapUsage usage = spaces_.usage();
  // The program has allocated since the collection began, so the heap is at its fullest now.
  if (step == Step::FreeOriginals || step == Step::Sweep) sample_usage(usage);
  phase_ = LoggedStep{id_, part(), step, uptime_nanos(), usage.used()};
  phase_->log_start();
}

void Report::end_phase() {
  if (phase_) phase_->log_end(uptime_nanos(), spaces_.usage());
  phase_.reset();
}

void Report::end(bool has_covered_old) {
  end_phase();
  has_ended_ = true;
  collection_.end = uptime_nanos();
  collection_.after = spaces_.usage();
  collection_.has_covered_old = has_covered_old;
  record_collection(collection_);
  if (!collection_.is_part_of_major && events::is_wanted<events::Collected>())
    events::report(events::Collected{id_, collection_});

  Collection work = old_work_.value_or(collection_);
  work.end = collection_.end;
  work.after = collection_.after;
  log_part_end(id_, part(), work);
  if (!collection_.is_part_of_major) log_collection_end(id_, collection_);
}

}  // namespace ijen::heap
