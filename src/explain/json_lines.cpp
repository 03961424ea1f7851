#include "explain/json_lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "explain/spelling.h"

namespace ijen::explain {

void append_json(std::string& out, std::string_view text) {
  auto is_ascii = [](uint8_t letter) { return letter < 0x80; };
  auto is_plain = [&](uint8_t letter) { return is_ascii(letter) && letter >= ' ' && letter != '"' && letter != '\\'; };
  out += '"';
  if (std::all_of(text.begin(), text.end(), is_plain)) {
    out += text;
  } else {
    for (const char letter : as_plain_utf8(text)) {
      if (is_plain(letter) || !is_ascii(letter)) {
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
