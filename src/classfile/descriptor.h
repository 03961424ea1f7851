// Reading field and method descriptors that are known to be well formed (JVMS 4.3).
#pragma once

#include <string>
#include <string_view>

#include "classfile/basic_type.h"

namespace ijen {

// The length of the field descriptor that `text` starts with.
constexpr size_t field_descriptor_length(std::string_view text) {
  size_t at = 0;
  while (text[at] == '[') ++at;
  return (text[at] == 'L' ? text.find(';', at) : at) + 1;
}

// The field descriptors of a method's parameters: for (std::string_view type : Parameters(descriptor)).
class Parameters {
 public:
  constexpr explicit Parameters(std::string_view method_descriptor) : rest_(method_descriptor.substr(1)) {}

  struct End {};
  constexpr Parameters begin() const { return *this; }
  static constexpr End end() { return {}; }
  constexpr bool operator!=(End /*end*/) const { return rest_[0] != ')'; }
  constexpr std::string_view operator*() const { return rest_.substr(0, field_descriptor_length(rest_)); }
  constexpr void operator++() { rest_.remove_prefix(field_descriptor_length(rest_)); }

  constexpr int count() const {
    int count = 0;
    for (Parameters at = *this; at != end(); ++at) ++count;
    return count;
  }

  // The descriptor of the result. A class name may hold ')', so this walks the parameters.
  constexpr std::string_view result() const {
    Parameters at = *this;
    while (at != end()) ++at;
    return at.rest_.substr(1);
  }

 private:
  std::string_view rest_;
};

// "Ljava/lang/String;" gives "java/lang/String"; an array's descriptor is its name already.
constexpr std::string_view class_name_in(std::string_view reference_descriptor) {
  return reference_descriptor[0] == 'L' ? reference_descriptor.substr(1, reference_descriptor.size() - 2)
                                        : reference_descriptor;
}

// "java/util/Map$Entry" gives "java/util".
constexpr std::string_view package_of(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  return class_name.substr(0, slash == std::string_view::npos ? 0 : slash);
}

std::string with_dots(std::string_view internal_name);
std::string with_slashes(std::string_view binary_name);
// As source code has it: "[Ljava/lang/String;" gives "java.lang.String[]".
std::string source_type_name(std::string_view field_descriptor);
// "(I[J)V" gives "int, long[]".
std::string source_parameter_list(std::string_view method_descriptor);
// As error messages have it: "void p.Holder.name(int, long[])". The holder is given with dots.
std::string source_method_name(std::string_view holder, std::string_view name, std::string_view descriptor);

}  // namespace ijen
