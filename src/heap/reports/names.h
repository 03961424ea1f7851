// What the outside calls the collector and its parts. Tools know a collector by HotSpot's names for it.
#pragma once

#include <span>

#include "heap/policy/cause.h"

namespace ijen::heap {

// Which of HotSpot's collectors the beans, counters and logs look like. The concurrent collector has three guises.
enum class Guise : uint8_t { Serial, Parallel, Cms, G1, Z, GenerationalZ, Shenandoah };

// From the flags and the version of the JDK.
Guise guise();
// Whether tools see the heap as one pool, and minor and major collections as one kind.
bool hides_generations();

enum class Pool : uint8_t { Eden, Survivor, Tenured, Count };

enum class Collector : uint8_t {
  Young,
  Full,
  Cycle,  // The pauses of G1's and CMS's concurrent cycles that count for neither of those.
  // The concurrent collector's pauses. Its Young and Full are whole collections, during which the program runs.
  YoungPauses,
  FullPauses,
  Count
};

constexpr bool counts_only_pauses(Collector collector) {
  return collector == Collector::YoungPauses || collector == Collector::FullPauses;
}

// Those that have a management bean, in HotSpot's order.
std::span<const Collector> shown_collectors();
// The one whose bean counts this one's work.
Collector shown_as(Collector collector);
bool covers(Collector collector, Pool pool);

const char* name_of_algorithm();
const char* name_of(Pool pool);
const char* name_of(Collector collector);
const char* name_of(CollectionCause cause);
// Of the safepoint of a collection that is one pause.
const char* name_of_safepoint(Collector collector);

}  // namespace ijen::heap
