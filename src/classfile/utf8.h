// Modified UTF-8 (JVMS 4.4.7) to and from the two forms that a Java string has.
//
// Decoding takes any bytes, since JNI passes them on unchecked: a byte that starts no whole sequence stands for the
// Latin-1 character of its value. The lengths agree with the conversions on every input, and nothing adds a terminator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace ijen {

size_t utf16_length(std::string_view text);
bool fits_latin1(std::string_view text);
// Both write utf16_length(text) elements.
void decode_utf8(std::string_view text, char16_t* out);
void decode_utf8(std::string_view text, uint8_t* latin1_out);

size_t utf8_length(std::span<const char16_t> chars);
size_t utf8_length(std::span<const uint8_t> latin1);
// Both return the end of what they wrote.
char* encode_utf8(std::span<const char16_t> chars, char* out);
char* encode_utf8(std::span<const uint8_t> latin1, char* out);

// Whether a class file may hold this text. Those older than version 48 may spell a character in more bytes than needed.
bool is_legal_utf8(std::string_view text, bool allow_overlong = false);

}  // namespace ijen
