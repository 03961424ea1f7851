#include "ijen/spans.h"

#include <algorithm>
#include <tuple>

namespace ijen::tool {

const char* Span::verb() const {
  if (kind == Kind::Loading) return "loading";
  return kind == Kind::Linking ? "linking" : "initializing";
}

std::vector<Span> spans_of(const Journal& journal, int64_t until) {
  const int64_t latest = journal.latest();
  std::vector<Span> spans;
  auto add = [&](Span::Kind kind, const auto& records) {
    for (const auto& record : records) {
      const explain::Work& work = record.work;
      const int64_t end = std::min(work.nanos < 0 ? latest : work.start + work.nanos, until);
      if (work.start <= until) spans.push_back({kind, &record.name, &work, record.loader, work.start, end});
    }
  };
  add(Span::Kind::Loading, journal.classes);
  add(Span::Kind::Linking, journal.links);
  add(Span::Kind::Initializing, journal.initializations);
  std::ranges::stable_sort(spans, {},
                           [](const Span& span) { return std::tuple(span.work->thread_id, span.start, -span.end); });

  for (size_t i = 0; i < spans.size(); ++i) {
    Span& span = spans[i];
    if (i > 0 && spans[i - 1].work->thread_id == span.work->thread_id) span.outer = i - 1;
    while (span.outer && spans[*span.outer].end <= span.start) span.outer = spans[*span.outer].outer;
    if (span.outer) {
      Span& outer = spans[*span.outer];
      span.end = std::min(span.end, outer.end);
      span.depth = outer.depth + 1;
      outer.self_nanos -= span.end - span.start;
    }
    span.self_nanos = span.end - span.start;
  }
  return spans;
}

}  // namespace ijen::tool
