#include "heap/collector/pause.h"

#include "base/flags.h"
#include "base/os.h"
#include "heap/reports/listener.h"
#include "object/observer.h"

namespace ijen::heap {

Pause Pause::begin(const Spaces& spaces, const Roots& roots, uint64_t id, const char* name,
                   std::optional<CollectionCause> cause) {
  if (flags.VerifyHeap) check_heap(spaces.memory(), spaces.layout(), roots, "before a collection");
  collection_listener->collection_begins();
  if (is_observed(Notice::Pauses)) observer->pause(true);
  Pause pause(LoggedPause(id, name, cause));
  pause.collection.cause = cause.value_or(CollectionCause::AllocationFailure);
  pause.collection.start = uptime_nanos();
  pause.collection.before = spaces.usage();
  return pause;
}

void Pause::end(const Spaces& spaces, const Roots& roots, std::optional<Collector> collector) {
  collection.end = uptime_nanos();
  collection.after = spaces.usage();
  collection.collector = collector.value_or(Collector::Cycle);
  if (collector) spaces.log_changes(id(), collection);
  record_collection(collection);
  logged_.end(collection);
  if (is_observed(Notice::Pauses)) observer->pause(false);
  if (flags.VerifyHeap) check_heap(spaces.memory(), spaces.layout(), roots, "after a collection");
}

}  // namespace ijen::heap
