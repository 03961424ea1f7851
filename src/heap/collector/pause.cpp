#include "heap/collector/pause.h"

#include "base/flags.h"
#include "base/os.h"
#include "object/observer.h"
#include "object/vm_events.h"
#include "thread/safepoint.h"

namespace ijen::heap {

Pause Pause::begin(const Spaces& spaces, const Roots& roots, uint64_t id, const char* name,
                   std::optional<CollectionCause> cause) {
  if (flags.VerifyHeap) check_heap(spaces.memory(), spaces.layout(), roots, "before a collection");
  if (is_observed(Notice::Pauses)) observer->pause(true);
  Pause pause(LoggedPause(id, name, cause), name);
  pause.collection.cause = cause.value_or(CollectionCause::AllocationFailure);
  pause.collection.start = uptime_nanos();
  pause.collection.before = spaces.usage();
  pause.collection.non_heap_before = sample_usage(pause.collection.before);
  return pause;
}

void Pause::end(const Spaces& spaces, const Roots& roots, std::optional<Collector> collector) {
  collection.end = uptime_nanos();
  collection.after = spaces.usage();
  collection.collector = collector.value_or(Collector::Cycle);
  rename_safepoint(name_of_safepoint(collection.collector));
  if (algorithm() == Algorithm::Concurrent) {
    // Its last resort is both a major collection and a pause.
    record_collection({.collector = Collector::FullPauses,
                       .cause = collection.cause,
                       .start = collection.start,
                       .end = collection.end,
                       .pause_name = "Full GC"});
  } else {
    logged_.log_phases(collection);
    if (collector) spaces.log_changes(id(), collection);
  }
  record_collection(collection);
  logged_.end(collection);
  if (events::is_wanted<events::CollectorWorked>())
    events::report(
        events::CollectorWorked{events::CollectorWorked::Kind::Pause, id(), name_, collection.start, collection.end});
  if (collection.collector != Collector::Cycle && events::is_wanted<events::Collected>())
    events::report(events::Collected{id(), collection});
  if (is_observed(Notice::Pauses)) observer->pause(false);
  if (flags.VerifyHeap) check_heap(spaces.memory(), spaces.layout(), roots, "after a collection");
}

}  // namespace ijen::heap
