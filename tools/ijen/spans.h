// The journal's work on classes, as spans of time that nest within each thread.
#pragma once

#include "ijen/journal.h"

namespace ijen::tool {

struct Span {
  enum class Kind : uint8_t { Loading, Linking, Initializing };

  const char* verb() const;

  Kind kind;
  const std::string* name;  // These point into the journal.
  const explain::Work* work;
  explain::LoaderId loader;
  int64_t start;
  int64_t end;             // Work that goes on ends with the journal.
  int64_t self_nanos = 0;  // Without the spans inside it.
  int64_t depth = 0;
  std::optional<size_t> outer = {};  // An index.
};

// By thread, and in each by their starts. Those that start after `until` are left out, and the rest end there.
std::vector<Span> spans_of(const Journal& journal, int64_t until = INT64_MAX);

}  // namespace ijen::tool
