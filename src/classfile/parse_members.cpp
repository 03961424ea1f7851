// Fields and methods (JVMS 4.5 and 4.6).
#include <bit>

#include "classfile/class_parser.h"
#include "classfile/descriptor.h"
#include "classfile/member_index.h"
#include "library/jvms.h"

namespace ijen {
namespace {

constexpr int kMaxArgumentSlots = 255;

struct Flags {
  unsigned bits;

  bool any(unsigned mask) const { return (bits & mask) != 0; }
  bool all(unsigned mask) const { return (bits & mask) == mask; }
  bool has_two_visibilities() const {
    return std::popcount(bits & (acc::kPublic | acc::kPrivate | acc::kProtected)) > 1;
  }
};

bool are_legal_field_flags(Flags flags, bool in_interface, int version) {
  if (!in_interface) return !flags.has_two_visibilities() && !flags.all(acc::kFinal | acc::kVolatile);
  return flags.all(acc::kPublic | acc::kStatic | acc::kFinal) &&
         !flags.any(acc::kPrivate | acc::kProtected | acc::kVolatile | acc::kTransient) &&
         !(version >= 49 && flags.any(acc::kEnum));
}

bool are_legal_interface_method_flags(Flags flags, int version) {
  if (flags.any(acc::kFinal | acc::kNative)) return false;
  if (version < 52) {
    const unsigned since_49 = acc::kPrivate | acc::kProtected | acc::kSynchronized | acc::kStrict;
    return flags.all(acc::kPublic | acc::kAbstract) && !flags.any(acc::kStatic | (version >= 49 ? since_49 : 0));
  }
  if (flags.any(acc::kPublic) == flags.any(acc::kPrivate)) return false;
  if (flags.any(acc::kProtected | acc::kSynchronized)) return false;
  return !flags.any(acc::kAbstract) || !flags.any(acc::kPrivate | acc::kStatic | (version < 61 ? acc::kStrict : 0));
}

bool are_legal_class_method_flags(Flags flags, bool is_constructor, int version) {
  if (flags.has_two_visibilities()) return false;
  unsigned forbidden = acc::kStatic | acc::kFinal | acc::kNative;
  if (is_constructor) {
    return !flags.any(forbidden | acc::kSynchronized | acc::kAbstract | (version >= 49 ? acc::kBridge : 0));
  }
  if (version >= 49) forbidden |= acc::kSynchronized | (version < 61 ? acc::kStrict : 0);
  return !flags.any(acc::kAbstract) || !flags.any(forbidden | acc::kPrivate);
}

Tag constant_tag(BasicType primitive) {
  switch (primitive) {
    case BasicType::Long: return Tag::Long;
    case BasicType::Float: return Tag::Float;
    case BasicType::Double: return Tag::Double;
    default: return Tag::Integer;
  }
}

}  // namespace

bool ClassParser::parse_fields() {
  if (!need(2)) return false;
  fields_.resize(u2());
  for (FieldInfo& field : fields_) {
    if (!parse_field(field)) return false;
  }
  const int twin = MemberIndex<FieldInfo>(*file_, fields_).build(field_index_);
  return twin < 0 || reject("Duplicate field name \"{}\" with signature \"{}\"", text(fields_[twin].name),
                            with_dots(text(fields_[twin].descriptor)));
}

bool ClassParser::parse_field(FieldInfo& field) {
  if (!need(8)) return false;
  field.flags = u2() & acc::kFieldFlags;
  if (strict_ && !are_legal_field_flags({field.flags}, is_interface(), version())) {
    return fail("Illegal field modifiers in class {}: 0x{:X}", class_name_, field.flags);
  }
  field.name = read_index();
  if (!is(Tag::Utf8, field.name)) return reject("Invalid constant pool index {} for field name", number(field.name));
  if (!check_field_name(field.name)) return false;
  field.descriptor = read_index();
  if (!is(Tag::Utf8, field.descriptor)) {
    return reject("Invalid constant pool index {} for field signature", number(field.descriptor));
  }
  if (!check_field_descriptor(field.name, field.descriptor)) return false;
  field.type = facts(field.descriptor).type;
  field.attributes = AttributeTable{at_};
  return parse_attribute_table(Owner::Field, [&](const Attribute& attribute, AttributeSet& seen) {
    return parse_field_attribute(field, attribute, seen);
  });
}

bool ClassParser::parse_field_attribute(FieldInfo& field, const Attribute& attribute, AttributeSet& seen) {
  if (attribute.kind != AttributeKind::ConstantValue || (field.flags & acc::kStatic) == 0) {
    return parse_shared_attribute(Owner::Field, attribute, seen, field.hints);
  }
  if (!seen.insert(attribute.kind)) return reject("Duplicate ConstantValue attribute");
  if (attribute.length != 2) return reject("Invalid ConstantValue field attribute length {}", attribute.length);
  if (!need(2)) return false;
  field.constant_value = read_index();
  return check_constant_value(field);
}

bool ClassParser::check_constant_value(const FieldInfo& field) {
  const PoolIndex value = field.constant_value;
  if (value == PoolIndex::None || number(value) >= file_->pool_size_) {
    return reject("Bad initial value index {} in ConstantValue attribute", number(value));
  }
  if (is_primitive(field.type)) {
    return is(constant_tag(field.type), value) || reject("Inconsistent constant value type");
  }
  if (text(field.descriptor).starts_with('[')) return reject("Unable to set initial value {}", number(value));
  return (is(Tag::String, value) && text(field.descriptor) == jvms::kStringDescriptor) ||
         reject("Bad string initial value");
}

bool ClassParser::parse_methods() {
  if (!need(2)) return false;
  methods_.resize(u2());
  for (MethodInfo& method : methods_) {
    if (!parse_method(method)) return false;
  }
  const int twin = MemberIndex<MethodInfo>(*file_, methods_).build(method_index_);
  return twin < 0 || reject("Duplicate method name \"{}\" with signature \"{}\"", text(methods_[twin].name),
                            with_dots(text(methods_[twin].descriptor)));
}

bool ClassParser::parse_method(MethodInfo& method) {
  if (!need(8)) return false;
  const uint16_t flags = u2();
  method.name = read_index();
  if (!is(Tag::Utf8, method.name)) return reject("Illegal constant pool index {} for method name", number(method.name));
  if (!check_method_name(method.name)) return false;
  method.descriptor = read_index();
  if (!is(Tag::Utf8, method.descriptor)) {
    return reject("Illegal constant pool index {} for method signature", number(method.descriptor));
  }
  if (!parse_method_flags(method, flags) || !check_method_descriptor(text(method.name), method.descriptor)) {
    return false;
  }
  const int argument_slots = facts(method.descriptor).argument_slots + ((method.flags & acc::kStatic) == 0 ? 1 : 0);
  if (argument_slots > kMaxArgumentSlots) return reject("Too many arguments in method signature");
  method.argument_slots = static_cast<uint8_t>(argument_slots);
  method.result = facts(method.descriptor).type;

  method.attributes = AttributeTable{at_};
  const bool ok = parse_attribute_table(Owner::Method, [&](const Attribute& attribute, AttributeSet& seen) {
    return parse_method_attribute(method, attribute, seen);
  });
  if (!ok) return false;
  if (text(method.name) == "<init>") method.hints |= hint::kConstructor;
  if (method.code_length == 0 && (method.flags & (acc::kNative | acc::kAbstract)) == 0) {
    return reject("Absent Code attribute in method that is not native or abstract");
  }
  return match_variables();
}

bool ClassParser::parse_method_flags(MethodInfo& method, uint16_t flags) {
  const std::string_view name = text(method.name);
  if (name == "<clinit>") {
    if (version() >= 51 && (flags & acc::kStatic) == 0) return reject("Method <clinit> is not static");
    method.flags = acc::kStatic | (version() >= 51 && version() < 61 ? flags & acc::kStrict : 0);
    return true;
  }
  method.flags = flags & acc::kMethodFlags;
  const bool is_constructor = name == "<init>";
  if (strict_ && !(is_interface() ? are_legal_interface_method_flags({flags}, version())
                                  : are_legal_class_method_flags({flags}, is_constructor, version()))) {
    return fail("Method {} in class {} has illegal modifiers: 0x{:X}", name, class_name_, flags);
  }
  return !(is_constructor && is_interface()) ||
         fail("Interface cannot have a method named <init>, class file {}", class_name_);
}

bool ClassParser::parse_method_attribute(MethodInfo& method, const Attribute& attribute, AttributeSet& seen) {
  switch (attribute.kind) {
    case AttributeKind::Code:
      if ((method.flags & (acc::kNative | acc::kAbstract)) != 0) {
        return reject("Code attribute in native or abstract methods");
      }
      return (seen.insert(attribute.kind) || reject("Multiple Code attributes")) && parse_code(method, attribute);
    case AttributeKind::Exceptions:
      return (seen.insert(attribute.kind) || reject("Multiple Exceptions attributes")) && parse_exceptions(attribute);
    case AttributeKind::MethodParameters:
      // Reflection checks the names, and throws MalformedParametersException.
      if (!seen.insert(attribute.kind)) return reject("Multiple MethodParameters attributes");
      return need(1) && (attribute.length == 1U + 4 * u1() ||
                         fail("Invalid MethodParameters method attribute length {} in class file", attribute.length));
    case AttributeKind::RuntimeVisibleParameterAnnotations:
    case AttributeKind::RuntimeInvisibleParameterAnnotations:
    case AttributeKind::AnnotationDefault: return check_single(Owner::Method, attribute, seen);
    default: return parse_shared_attribute(Owner::Method, attribute, seen, method.hints);
  }
}

bool ClassParser::parse_exceptions(const Attribute& attribute) {
  if (!need(2)) return false;
  const uint16_t count = u2();
  if (!need(uint64_t{2} * count)) return false;
  for (int i = 0; i < count; ++i) {
    const PoolIndex type = read_index();
    if (!is(Tag::Class, type)) return reject("Exception name has bad type at constant pool {}", number(type));
  }
  return at_ == attribute.end() || reject("Exceptions attribute has wrong length");
}

}  // namespace ijen
