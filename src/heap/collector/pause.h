// One pause, as the outside sees it: in the log, the beans, the counters and the events of agents.
#pragma once

#include <optional>

#include "heap/collector/spaces.h"
#include "heap/reports/gc_log.h"

namespace ijen::heap {

class Pause {
 public:
  // A collection has a cause. A pause of a concurrent cycle has none, and shares the cycle's `id`.
  static Pause begin(const Spaces& spaces, const Roots& roots, uint64_t id, const char* name,
                     std::optional<CollectionCause> cause);
  // Without a collector, the beans do not count it.
  void end(const Spaces& spaces, const Roots& roots, std::optional<Collector> collector);

  uint64_t id() const { return logged_.id(); }
  // The next phase begins then.
  void end_phase(PausePhase phase, std::optional<int64_t> end = std::nullopt) { logged_.end_phase(phase, end); }

  Collection collection;

 private:
  Pause(LoggedPause logged, const char* name) : logged_(std::move(logged)), name_(name) {}

  LoggedPause logged_;
  const char* name_;
};

}  // namespace ijen::heap
