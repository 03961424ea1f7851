// One collection of the concurrent collector, as the outside sees it: in the log, the beans and the events of agents.
//
// A minor collection is one evacuation. A major one has one or two evacuations, each with a Report of its own, and then
// marks the old generation. Minor collections go on meanwhile. Only the thread that has the SafepointTurn uses a
// Report.
#pragma once

#include "heap/collector/spaces.h"
#include "heap/reports/concurrent_log.h"
#include "thread/safepoint.h"

namespace ijen::heap {

class Report {
 public:
  enum class Kind : uint8_t { Minor, Major };

  Report(const Spaces& spaces, Kind kind, uint64_t id, CollectionCause cause);
  // One that has not ended is logged as aborted, and only its pauses are counted.
  ~Report();
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;

  // These three are for a major collection. Its cause may be outdone by another until it reaches the old generation.
  Report begin_evacuation(CollectionCause cause) const { return {*this, cause}; }
  void begin_old_generation(CollectionCause cause);
  bool has_reached_old_generation() const { return old_work_.has_value(); }

  uint64_t id() const { return id_; }
  const Collection& collection() const { return collection_; }

  // Stops the world for `work`, and does `afterwards` for each thread in a handshake. It is logged once it is over.
  void pause(const SafepointTurn& turn, Step step, SafepointWork work, Thread::Handshake afterwards);
  // Work beside the program. It ends with the next one, with a pause or with the collection.
  void enter_phase(Step step);
  void end(bool has_covered_old);

 private:
  Report(const Report& major, CollectionCause cause);

  Collection begin_collection(Collector collector, CollectionCause cause) const;
  void end_phase();
  CollectionPart part() const;

  const Spaces& spaces_;
  const uint64_t id_;
  Collection collection_;
  std::optional<Collection> old_work_;
  std::optional<LoggedStep> phase_;
  bool has_ended_ = false;
};

}  // namespace ijen::heap
