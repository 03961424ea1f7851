#include "classfile/spelling.h"

#include <algorithm>
#include <array>

namespace ijen {
namespace {

using Fault = DescriptorShape::Fault;

constexpr uint8_t kSlash = 1, kSeparator = 2, kAngle = 4, kNotInIdentifier = 8;
constexpr uint8_t kTwoSlashes = kSlash << 4;

constexpr bool is_digit(int c) { return c >= '0' && c <= '9'; }

constexpr std::array<uint8_t, 256> kTraits = [] {
  std::array<uint8_t, 256> traits{};
  for (int c = 0; c < 128; ++c) {
    const bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
    if (!is_letter && !is_digit(c)) traits[c] = kNotInIdentifier;
  }
  traits['/'] = kSlash;
  for (const uint8_t c : {'.', ';', '['}) traits[c] |= kSeparator;
  for (const uint8_t c : {'<', '>'}) traits[c] |= kAngle;
  return traits;
}();

// The traits that any character has, and above them those that two neighbours share.
unsigned traits_of(std::string_view name) {
  unsigned any = 0;
  unsigned shared = 0;
  unsigned previous = 0;
  for (const char c : name) {
    const unsigned traits = kTraits[static_cast<uint8_t>(c)];
    any |= traits;
    shared |= traits & previous;
    previous = traits;
  }
  return any | shared << 4;
}

bool is_spelled_without(unsigned forbidden, std::string_view name, NameRules rules) {
  if (rules == NameRules::Any) return true;
  if (name.empty()) return false;
  if (rules == NameRules::JavaIdentifiers) {
    if (is_digit(name[0])) return false;
    forbidden |= kNotInIdentifier;
  }
  return (traits_of(name) & (forbidden | kSeparator)) == 0;
}

bool is_legal_qualified_name(std::string_view name, NameRules rules) {
  if (name.empty()) return false;
  if (rules == NameRules::Unqualified && (name.front() == '/' || name.back() == '/')) return false;
  return is_spelled_without(kTwoSlashes, name, rules);
}

// Removes one field descriptor from the start of `text`.
Fault skip_type(std::string_view& text, NameRules rules) {
  size_t dimensions = 0;
  while (dimensions < text.size() && text[dimensions] == '[') ++dimensions;
  if (dimensions > 255) return Fault::TooManyDimensions;
  if (dimensions == text.size()) return Fault::Malformed;
  const char letter = text[dimensions];
  text.remove_prefix(dimensions + 1);
  if (letter != 'L') return is_primitive(basic_type_of(letter)) ? Fault::None : Fault::Malformed;

  const size_t end = text.find(';');
  if (end == std::string_view::npos) return Fault::Malformed;
  if (!is_legal_qualified_name(text.substr(0, end), rules)) {
    return rules == NameRules::JavaIdentifiers ? Fault::Malformed : Fault::BadClassName;
  }
  text.remove_prefix(end + 1);
  return Fault::None;
}

}  // namespace

bool is_legal_class_name(std::string_view name, NameRules rules) {
  return rules == NameRules::Any || is_legal_qualified_name(name, rules);
}

bool is_legal_field_name(std::string_view name, NameRules rules) { return is_spelled_without(kSlash, name, rules); }

bool is_legal_method_name(std::string_view name, NameRules rules) {
  return name == "<init>" || name == "<clinit>" || is_spelled_without(kSlash | kAngle, name, rules);
}

DescriptorShape scan_field_descriptor(std::string_view text, NameRules rules) {
  std::string_view rest = text;
  if (const Fault fault = skip_type(rest, rules); fault != Fault::None) return {fault};
  return {rest.empty() ? Fault::None : Fault::Malformed, basic_type_of(text[0])};
}

DescriptorShape scan_method_descriptor(std::string_view text, NameRules rules) {
  if (!text.starts_with('(')) return {Fault::Malformed};
  text.remove_prefix(1);
  int slots = 0;
  while (!text.empty() && text[0] != ')') {
    slots += text[0] == 'J' || text[0] == 'D' ? 2 : 1;
    if (const Fault fault = skip_type(text, rules); fault != Fault::None) return {fault};
  }
  if (text.empty()) return {Fault::Malformed};
  DescriptorShape shape = text == ")V" ? DescriptorShape{} : scan_field_descriptor(text.substr(1), rules);
  shape.argument_slots = static_cast<uint16_t>(std::min(slots, 256));
  return shape;
}

}  // namespace ijen
