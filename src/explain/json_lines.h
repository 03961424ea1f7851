// Writing records as lines of JSON. The VM has no JSON library, to stay small.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ijen::explain {

// Text may be in modified UTF-8, or in no encoding at all.
void append_json(std::string& out, std::string_view text);
void append_json(std::string& out, int64_t number);
void append_json(std::string& out, std::same_as<bool> auto truth) { out += truth ? "true" : "false"; }

template <class Item>
void append_json(std::string& out, const std::vector<Item>& items);

template <class Record>
concept HasFields = requires(Record record) {
  Record::fields(record, [](const char*, auto&) {});
};

template <HasFields Record>
void append_json(std::string& out, const Record& record);

// The opening brace is there already.
template <HasFields Record>
void append_json_fields(std::string& out, const Record& record) {
  Record::fields(record, [&](std::string_view name, const auto& value) {
    out.append(out.back() == '{' ? "\"" : ",\"").append(name).append("\":");
    append_json(out, value);
  });
  out += '}';
}

template <HasFields Record>
void append_json(std::string& out, const Record& record) {
  out += '{';
  append_json_fields(out, record);
}

template <class Item>
void append_json(std::string& out, const std::vector<Item>& items) {
  out += '[';
  for (const Item& item : items) {
    if (&item != items.data()) out += ',';
    append_json(out, item);
  }
  out += ']';
}

template <HasFields Record>
void append_line(std::string& out, const Record& record) {
  out.append(R"({"type":")").append(Record::kType).append("\"");
  append_json_fields(out, record);
  out += '\n';
}

}  // namespace ijen::explain
