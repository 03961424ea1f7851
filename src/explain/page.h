// The layout of an explanation: a headline, labelled lines, and what to try.
#pragma once

#include <fmt/core.h>

#include <string>

#include "explain/records.h"
#include "explain/spelling.h"

namespace ijen::explain {

class Page {
 public:
  explicit Page(std::string_view headline) : text_("Ijen: " + printable(headline) + "\n") {}

  // An empty label continues the line before.
  void add(std::string_view label, std::string_view text) {
    text_ += fmt::format("  {:<15} {}\n", label.empty() ? std::string() : fmt::format("{}:", label), printable(text));
  }
  // Only the first has the label. Past `most` they are only counted.
  void add_all(std::string_view label, const std::vector<std::string>& lines, size_t most = 8) {
    for (size_t i = 0; i < lines.size() && i < most; ++i) add(i == 0 ? label : "", lines[i]);
    if (lines.size() > most) add("", fmt::format("and {} more", lines.size() - most));
  }
  void add_frames(const std::vector<std::string>& frames, size_t most) {
    for (size_t i = 0; i < frames.size() && i < most; ++i) add("", "  at " + frames[i]);
  }
  std::string end_with(std::string_view advice) {
    add("Try", advice);
    return std::move(text_);
  }

 private:
  std::string text_;
};

inline std::string source_text(const Copy& copy) { return copy.source.empty() ? "no known file" : copy.source; }
inline std::string place_text(const Copy& copy) {
  return fmt::format("{}, loader {}", source_text(copy), copy.loader_title);
}

}  // namespace ijen::explain
