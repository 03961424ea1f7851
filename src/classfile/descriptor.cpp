#include "classfile/descriptor.h"

#include <algorithm>

namespace ijen {
namespace {

std::string replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::replace(result.begin(), result.end(), from, to);
  return result;
}

}  // namespace

std::string with_dots(std::string_view internal_name) { return replaced(internal_name, '/', '.'); }

std::string with_slashes(std::string_view binary_name) { return replaced(binary_name, '.', '/'); }

std::string source_type_name(std::string_view field_descriptor) {
  const size_t dimensions = field_descriptor.find_first_not_of('[');
  const std::string_view element = field_descriptor.substr(dimensions);
  std::string name = element[0] == 'L' ? with_dots(class_name_in(element)) : type_keyword(basic_type_of(element[0]));
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

std::string source_parameter_list(std::string_view method_descriptor) {
  std::string list;
  for (const std::string_view type : Parameters(method_descriptor)) {
    if (!list.empty()) list += ", ";
    list += source_type_name(type);
  }
  return list;
}

std::string source_method_name(std::string_view holder, std::string_view name, std::string_view descriptor) {
  std::string text = source_type_name(Parameters(descriptor).result());
  text.append(" ").append(holder).append(".").append(name);
  text.append("(").append(source_parameter_list(descriptor)).append(")");
  return text;
}

}  // namespace ijen
