#include "thread/safepoint_log.h"

#include "base/log.h"
#include "library/version.h"
#include "object/vm_events.h"

namespace ijen {

// Each JDK has its own fields, and parsers insist on them. Ijen does no cleanup at a safepoint.
void log_safepoint(const SafepointRecord& record) {
  if (events::is_wanted<events::SafepointEnded>()) events::report(events::SafepointEnded{record});
  if (!log_enabled(LogTag::Safepoint)) return;
  std::string line = fmt::format("Safepoint \"{}\", Time since last: {} ns, Reaching safepoint: {} ns", record.name,
                                 record.start - record.previous_end, record.all_stopped - record.start);
  if (known::jdk_version < 25) line += ", Cleanup: 0 ns";
  if (known::jdk_version < 21) {
    line += fmt::format(", At safepoint: {} ns", record.end - record.all_stopped);
  } else {
    line += fmt::format(", At safepoint: {} ns, Leaving safepoint: {} ns", record.work_done - record.all_stopped,
                        record.end - record.work_done);
  }
  line += fmt::format(", Total: {} ns", record.end - record.start);
  if (known::jdk_version >= 25)
    line += fmt::format(", Threads: {} runnable, {} total", record.running_threads, record.threads);
  log(LogTag::Safepoint, "{}", line);
}

}  // namespace ijen
