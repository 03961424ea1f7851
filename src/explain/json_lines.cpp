#include "explain/json_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "explain/spelling.h"

namespace ijen::explain {

void append_json(std::string& out, std::string_view text) {
  auto is_plain = [](char letter) { return letter >= ' ' && letter != '"' && letter != '\\'; };
  out += '"';
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    out += text;
  } else {
    for (const char letter : as_plain_utf8(text)) {
      if (is_plain(letter) || letter < 0) {
        out += letter;
      } else {
        fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(letter));
      }
    }
  }
  out += '"';
}

void append_json(std::string& out, int64_t number) { fmt::format_to(std::back_inserter(out), "{}", number); }

}  // namespace ijen::explain
