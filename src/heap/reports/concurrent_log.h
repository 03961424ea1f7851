// The lines of -Xlog:gc* for the concurrent collector, in the form of the collector that its flag names.
//
// ZGC's log has a line for each end of a collection, and its steps under gc+phases. Shenandoah's has only the steps.
#pragma once

#include "heap/reports/statistics.h"

namespace ijen::heap {

// A major collection begins with one or two evacuations of the young generation, and then turns to the old one.
enum class CollectionPart : uint8_t { Minor, YoungOfMajor, OldOfMajor };

// What a collection is made of.
enum class Step : uint8_t {
  // Pauses.
  Flip,
  EndFailedEvacuation,
  EndMarking,
  TellAgents,
  // Work beside the program.
  Evacuate,
  FreeOriginals,
  Mark,
  MarkAgain,
  ClearReferences,
  Sweep,
  RebuildRememberedSets
};

const char* name_of(Step step);
const char* name_of_safepoint(Step pause, CollectionPart part);

// Times are uptime_nanos().
struct LoggedStep {
  uint64_t id;
  CollectionPart part;
  Step step;
  int64_t start = 0;
  size_t used_before = 0;

  void log_start() const;
  void log_end(int64_t end, const HeapUsage& after) const;
};

// Of a minor or a major collection as a whole.
void log_collection_start(uint64_t id, const Collection& collection);
void log_collection_end(uint64_t id, const Collection& collection);
void log_collection_aborted(uint64_t id, const Collection& collection);

// Of its work on one generation.
void log_part_start(uint64_t id, CollectionPart part);
void log_part_end(uint64_t id, CollectionPart part, const Collection& work);

}  // namespace ijen::heap
