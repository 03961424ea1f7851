// The lines of -Xlog:gc*, in the forms that HotSpot has and that log viewers read.
#pragma once

#include <string>
#include <string_view>

#include "base/log.h"
#include "heap/policy/sizing.h"
#include "heap/reports/statistics.h"

namespace ijen::heap {

void log_start_up(const HeapLimits& limits);

// From its construction to the call of end().
class LoggedPause {
 public:
  // `id` numbers a collection, or the concurrent cycle that the pause is part of.
  LoggedPause(uint64_t id, const char* name, std::optional<CollectionCause> cause);

  uint64_t id() const { return id_; }
  void end(const Collection& collection) const;

 private:
  const uint64_t id_;
  std::string title_;
  Usage metaspace_;
  int64_t user_nanos_ = 0;
  int64_t system_nanos_ = 0;
};

void log_evacuation_workers(uint64_t id, int used, int offered);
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
