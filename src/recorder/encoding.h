// Numbers, texts and events as a recording has them. Each function appends to `out`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/strings.h"

namespace ijen::recorder {

// Seven bits in each byte, lowest first. The ninth byte has eight.
void put_number(std::string& out, uint64_t number);
void put_big_endian(std::string& out, uint64_t number, size_t size);

void put_null_text(std::string& out);
void put_text(std::string& out, std::string_view modified_or_plain_utf8);
void put_text(std::string& out, const StringText& text);

// Its size, which counts itself, and then `body`: the id of its type and its fields.
void put_event(std::string& out, std::string_view body);

}  // namespace ijen::recorder
