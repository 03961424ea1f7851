// Whether names and descriptors are well formed (JVMS 4.2 and 4.3).
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/basic_type.h"

namespace ijen {

enum class NameRules : uint8_t {
  Any,              // A name is any text; only the structure of descriptors counts.
  JavaIdentifiers,  // Before version 49. Every character beyond ASCII passes as a letter.
  Unqualified,      // JVMS 4.2.2.
};

struct DescriptorShape {
  enum class Fault : uint8_t { None, Malformed, BadClassName, TooManyDimensions };

  Fault fault = Fault::None;
  BasicType type = BasicType::Void;  // Of the field, or of the method's result.
  uint16_t argument_slots = 0;       // Without the receiver; at most 256, which stands for any number that is too high.
};

// Not for arrays, whose names are field descriptors.
bool is_legal_class_name(std::string_view name, NameRules rules);
bool is_legal_field_name(std::string_view name, NameRules rules);
bool is_legal_method_name(std::string_view name, NameRules rules);

DescriptorShape scan_field_descriptor(std::string_view text, NameRules rules);
DescriptorShape scan_method_descriptor(std::string_view text, NameRules rules);

}  // namespace ijen
