// One collection of the concurrent collector, as the outside sees it: in the log, the beans and the events of agents.
#pragma once

#include "heap/collector/spaces.h"
#include "thread/safepoint.h"

namespace ijen::heap {

class Report {
 public:
  // A minor collection is one evacuation. A major one is a marking of the old generation, with all that follows.
  enum class Kind : uint8_t { Minor, Major };

  Report(const Spaces& spaces, Kind kind, uint64_t id, CollectionCause cause);

  uint64_t id() const { return id_; }
  const Collection& collection() const { return collection_; }

  // Stops the world for `work`, and does `afterwards` for each thread in a handshake. It is logged once it is over.
  void pause(const SafepointTurn& turn, const char* name, SafepointWork work, Thread::Handshake afterwards);
  // Work beside the program. It ends with the next one, with a pause or with the collection.
  void enter_phase(const char* name);
  void end(bool has_covered_old);

 private:
  void end_phase();
  char generation() const { return kind_ == Kind::Minor ? 'y' : 'O'; }
  std::string title() const;

  const Spaces& spaces_;
  const Kind kind_;
  const uint64_t id_;
  Collection collection_;
  const char* phase_ = nullptr;
  int64_t phase_start_ = 0;
};

}  // namespace ijen::heap
