// Taking strings apart.
#pragma once

#include <string_view>
#include <vector>

namespace ijen {

// Removes `prefix` from the front of `text`, if it is there.
inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Returns what comes before the first separator, or all of `text`, and leaves in `text` what comes after it.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() + (taken.size() < text.size() ? 1 : 0));
  return taken;
}

// Empty parts are left out.
inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = take_until(text, separator);
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace ijen
