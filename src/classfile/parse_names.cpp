// Checking the spelling of Utf8 entries, once for each role that they play.
#include "classfile/class_parser.h"

namespace ijen {

using Fault = DescriptorShape::Fault;

bool ClassParser::check_class_name(PoolIndex name) {
  if (facts(name).has(kClassName)) return true;
  facts(name).roles |= kClassName;
  // Whoever resolves an array class takes its name apart, so its structure is checked even under NameRules::Any.
  if (text(name).starts_with('[')) {
    const Fault fault = scan_field_descriptor(text(name), name_rules_).fault;
    if (fault == Fault::None) return true;
    if (fault != Fault::Malformed) return reject_descriptor({}, {}, name, fault);
  } else if (is_legal_class_name(text(name), name_rules_)) {
    return true;
  }
  return reject("Illegal class name \"{}\"", text(name));
}

bool ClassParser::check_field_name(PoolIndex name) {
  if (name_rules_ == NameRules::Any || facts(name).has(kFieldName)) return true;
  facts(name).roles |= kFieldName;
  return is_legal_field_name(text(name), name_rules_) ||
         fail("Illegal field name \"{}\" in class {}", text(name), class_name_);
}

bool ClassParser::check_method_name(PoolIndex name) {
  if (name_rules_ == NameRules::Any || facts(name).has(kMethodName)) return true;
  facts(name).roles |= kMethodName;
  return is_legal_method_name(text(name), name_rules_) ||
         fail("Illegal method name \"{}\" in class {}", text(name), class_name_);
}

bool ClassParser::check_field_descriptor(PoolIndex name, PoolIndex descriptor) {
  TextFacts& known = facts(descriptor);
  if (known.has(kFieldDescriptor)) return true;
  const DescriptorShape shape = scan_field_descriptor(text(descriptor), name_rules_);
  if (shape.fault != Fault::None) return reject_descriptor("Field", text(name), descriptor, shape.fault);
  known.roles |= kFieldDescriptor;
  known.type = shape.type;
  return true;
}

bool ClassParser::check_method_descriptor(std::string_view name, PoolIndex descriptor) {
  TextFacts& known = facts(descriptor);
  if (!known.has(kMethodDescriptor)) {
    const DescriptorShape shape = scan_method_descriptor(text(descriptor), name_rules_);
    if (shape.fault != Fault::None) return reject_descriptor("Method", name, descriptor, shape.fault);
    known.roles |= kMethodDescriptor;
    known.type = shape.type;
    known.argument_slots = shape.argument_slots;
  }
  if (!strict_ || !name.starts_with('<')) return true;
  const bool has_stray_arguments = name == "<clinit>" && version() >= 51 && known.argument_slots != 0;
  return (known.type == BasicType::Void && !has_stray_arguments) || reject_descriptor("Method", name, descriptor);
}

bool ClassParser::reject_descriptor(std::string_view what, std::string_view name, PoolIndex descriptor, Fault fault) {
  if (fault == Fault::BadClassName) return reject("Class name is empty or contains illegal character in descriptor");
  if (fault == Fault::TooManyDimensions) return reject("Array type descriptor has more than 255 dimensions");
  return fail("{} \"{}\" in class {} has illegal signature \"{}\"", what, name, class_name_, text(descriptor));
}

}  // namespace ijen
