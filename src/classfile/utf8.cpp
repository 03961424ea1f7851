#include "classfile/utf8.h"

#include <algorithm>

#include "base/bits.h"

namespace ijen {
namespace {

// How many bytes at the start are 1 to 127, and so stand for themselves.
size_t plain_prefix(std::string_view text) {
  const auto is_plain = [&](size_t word_start) {
    const auto word = load_unaligned<uint64_t>(text.data() + word_start);
    return ((word | (word - 0x0101010101010101)) & 0x8080808080808080) == 0;
  };
  size_t at = 0;
  for (; at + 8 <= text.size() && is_plain(at); at += 8) {
    if (at + 16 >= text.size() && is_plain(text.size() - 8)) return text.size();
  }
  while (at < text.size() && static_cast<int8_t>(text[at]) > 0) ++at;
  return at;
}

// Decodes the character at `at` and moves past it.
char16_t next_char(std::string_view text, size_t& at) {
  const auto continues = [&](size_t i) { return i < text.size() && (text[i] & 0xc0) == 0x80; };
  const auto take_bits = [&] { return text[at++] & 0x3f; };
  const auto lead = static_cast<uint8_t>(text[at++]);
  if ((lead & 0xe0) == 0xc0 && continues(at)) return static_cast<char16_t>((lead & 0x1f) << 6 | take_bits());
  if ((lead & 0xf0) == 0xe0 && continues(at) && continues(at + 1)) {
    const int middle = take_bits();
    return static_cast<char16_t>((lead & 0x0f) << 12 | middle << 6 | take_bits());
  }
  return lead;
}

size_t encoded_size(char16_t c) {
  if (c >= 0x800) return 3;
  return c >= 0x80 || c == 0 ? 2 : 1;
}

template <class Char>
void decode(std::string_view text, Char* out) {
  size_t at = plain_prefix(text);
  out = std::copy_n(reinterpret_cast<const uint8_t*>(text.data()), at, out);
  while (at < text.size()) *out++ = static_cast<Char>(next_char(text, at));
}

template <class Char>
size_t total_encoded_size(std::span<const Char> chars) {
  size_t size = 0;
  for (const Char c : chars) size += encoded_size(c);
  return size;
}

template <class Char>
char* encode(std::span<const Char> chars, char* out) {
  for (const char16_t c : chars) {
    const size_t size = encoded_size(c);
    if (size == 1) {
      *out++ = static_cast<char>(c);
      continue;
    }
    if (size == 3) *out++ = static_cast<char>(0xe0 | c >> 12);
    *out++ = static_cast<char>((size == 3 ? 0x80 : 0xc0) | (c >> 6 & 0x3f));
    *out++ = static_cast<char>(0x80 | (c & 0x3f));
  }
  return out;
}

}  // namespace

size_t utf16_length(std::string_view text) {
  size_t length = plain_prefix(text);
  for (size_t at = length; at < text.size(); ++length) next_char(text, at);
  return length;
}

bool fits_latin1(std::string_view text) {
  for (size_t at = plain_prefix(text); at < text.size();) {
    if (next_char(text, at) > 0xff) return false;
  }
  return true;
}

void decode_utf8(std::string_view text, char16_t* out) { decode(text, out); }
void decode_utf8(std::string_view text, uint8_t* latin1_out) { decode(text, latin1_out); }

size_t utf8_length(std::span<const char16_t> chars) { return total_encoded_size(chars); }
size_t utf8_length(std::span<const uint8_t> latin1) { return total_encoded_size(latin1); }

char* encode_utf8(std::span<const char16_t> chars, char* out) { return encode(chars, out); }
char* encode_utf8(std::span<const uint8_t> latin1, char* out) { return encode(latin1, out); }

bool is_legal_utf8(std::string_view text, bool allow_overlong) {
  for (size_t at = plain_prefix(text); at < text.size();) {
    const size_t start = at;
    const size_t needed = encoded_size(next_char(text, at));
    const size_t used = at - start;
    if (used < needed || (used > needed && !allow_overlong)) return false;
  }
  return true;
}

}  // namespace ijen
