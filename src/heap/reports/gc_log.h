// The lines of -Xlog:gc*, in the forms that HotSpot has and that log viewers read.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "heap/policy/sizing.h"
#include "heap/reports/statistics.h"

namespace ijen::heap {

void log_start_up(const HeapLimits& limits);

// As most lines give a time, such as "1.250ms".
std::string in_milliseconds(int64_t nanos);

// The first three are of G1's evacuations, and the others of full collections.
enum class PausePhase : uint8_t { BeforeEvacuation, Evacuation, AfterEvacuation, Mark, Compact };

// From its construction to the call of end().
class LoggedPause {
 public:
  // `id` numbers a collection, or the concurrent cycle that the pause is part of.
  LoggedPause(uint64_t id, const char* name, std::optional<CollectionCause> cause);

  uint64_t id() const { return id_; }
  // `end` is an uptime, and now if it is not given.
  void end_phase(PausePhase phase, std::optional<int64_t> end);
  void log_phases(const Collection& collection) const;
  void end(const Collection& collection) const;

 private:
  const uint64_t id_;
  std::string title_;
  std::vector<std::pair<PausePhase, int64_t>> ends_of_phases_;
  Usage metaspace_;
  int64_t user_nanos_ = 0;
  int64_t system_nanos_ = 0;
};

void log_evacuation_workers(uint64_t id, int used, int offered);
// Of the current thread, which has waited that long for memory.
void log_allocation_stall(const Thread& self, int64_t nanos);
// For Serial, Parallel and CMS.
void log_generations(uint64_t id, const Collection& collection);

// Work that is done while the program runs.
class LoggedPhase {
 public:
  LoggedPhase(LogTag tag, uint64_t id, const char* name);
  void end() const;

 private:
  LogTag tag_;
  uint64_t id_;
  const char* name_;
  int64_t start_;
};

}  // namespace ijen::heap
