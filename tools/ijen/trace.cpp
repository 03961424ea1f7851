// Start-up in Chrome's trace event format.
#include <fmt/core.h>

#include "explain/json_lines.h"
#include "ijen/startup.h"

namespace ijen::tool {
namespace {

constexpr int64_t kTrackOfPhases = INT32_MAX;  // No thread has this id.

template <class Value>
std::string as_json(const Value& value) {
  std::string json;
  explain::append_json(json, value);
  return json;
}

class TraceWriter {
 public:
  explicit TraceWriter(int64_t pid) : pid_(pid) {}

  void name(const char* what, int64_t track, const std::string& name) {
    begin("M", what, track);
    text_ += fmt::format(R"("args":{{"name":{}}}}})", as_json(name));
  }

  // Times are in microseconds, with all their digits, or rounding would break the nesting.
  void slice(const std::string& name, const char* category, int64_t track, int64_t start, int64_t nanos,
             std::string_view arguments) {
    begin("X", name, track);
    text_ += fmt::format(R"("cat":"{}","ts":{}.{:03},"dur":{}.{:03},"args":{{{}}}}})", category,
                         std::max<int64_t>(start, 0) / 1000, std::max<int64_t>(start, 0) % 1000,
                         std::max<int64_t>(nanos, 0) / 1000, std::max<int64_t>(nanos, 0) % 1000, arguments);
  }

  std::string finish() const { return "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[" + text_ + "\n]}\n"; }

 private:
  void begin(const char* kind, const std::string& name, int64_t track) {
    text_ += fmt::format(R"({}{{"ph":"{}","name":{},"pid":{},"tid":{},)", text_.empty() ? "\n" : ",\n", kind,
                         as_json(name), pid_, track);
  }

  int64_t pid_;
  std::string text_;
};

}  // namespace

std::string trace_of(const Journal& journal, int64_t until) {
  TraceWriter trace(journal.heading.pid);
  trace.name("process_name", 0, journal.heading.command);
  trace.name("thread_name", kTrackOfPhases, "Phases of the VM");
  for (const explain::PhaseRecord& phase : journal.phases)
    trace.slice(phase.name, "phase", kTrackOfPhases, phase.start, phase.nanos, "");
  const explain::Work* named = nullptr;
  for (const Span& span : spans_of(journal, until)) {
    const explain::Work& work = *span.work;
    if (!work.thread.empty() && (named == nullptr || named->thread_id != work.thread_id)) {
      trace.name("thread_name", work.thread_id, work.thread);
      named = &work;
    }
    trace.slice(
        fmt::format("{} {}", span.verb(), *span.name), span.verb(), work.thread_id, span.start, span.end - span.start,
        fmt::format(R"("loader":{},"asked by":{})", as_json(journal.title_of(span.loader)), as_json(work.frames)));
  }
  return trace.finish();
}

}  // namespace ijen::tool
