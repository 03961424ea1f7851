#include "recorder/encoding.h"

#include "explain/spelling.h"

namespace ijen::recorder {
namespace {

enum class TextForm : char { Null, Empty, Constant, Utf8, Utf16, Latin1 };

void start_text(std::string& out, TextForm form, size_t length) {
  out += static_cast<char>(length != 0 ? form : TextForm::Empty);
  if (length != 0) put_number(out, length);
}

}  // namespace

void put_number(std::string& out, uint64_t number) {
  constexpr int kLongest = 9;
  for (int count = 1; number >= 0x80 && count < kLongest; ++count, number >>= 7)
    out += static_cast<char>(number | 0x80);
  out += static_cast<char>(number);
}

void put_big_endian(std::string& out, uint64_t number, size_t size) {
  while (size-- > 0) out += static_cast<char>(number >> 8 * size);
}

void put_null_text(std::string& out) { out += static_cast<char>(TextForm::Null); }

void put_text(std::string& out, std::string_view modified_or_plain_utf8) {
  const std::string plain = explain::as_plain_utf8(modified_or_plain_utf8);
  start_text(out, TextForm::Utf8, plain.size());
  out += plain;
}

void put_text(std::string& out, const StringText& text) {
  start_text(out, text.is_latin1() ? TextForm::Latin1 : TextForm::Utf16, text.length());
  if (text.is_latin1()) {
    out.append(text.latin1().begin(), text.latin1().end());
  } else {
    for (const char16_t letter : text.utf16()) put_number(out, letter);
  }
}

void put_event(std::string& out, std::string_view body) {
  size_t own_size = 1;
  while ((body.size() + own_size) >> 7 * own_size != 0) ++own_size;
  put_number(out, body.size() + own_size);
  out += body;
}

}  // namespace ijen::recorder
