// The attributes of a class, and those that classes, members and record components share (JVMS 4.7).
#include "classfile/class_parser.h"
#include "classfile/hints.h"

namespace ijen {
namespace {

// How messages refer to each kind of owner, in the order of ClassParser::Owner.
struct OwnerWords {
  std::string_view noun;
  std::string_view suffix;
  std::string_view bad_name;
};
constexpr OwnerWords kOwnerWords[] = {
    {"classfile", "", "Attribute name has bad constant pool index"},
    {"field", " for field", "Invalid field attribute index"},
    {"method", " for method", "Invalid method attribute name index"},
    {"Record", " for Record component", "Invalid Record attribute name index"},
    {"code", "", "Invalid code attribute name index"},
};

// JVMS table 4.4-C.
bool is_loadable(Tag tag) {
  return (tag >= Tag::Integer && tag <= Tag::String) || (tag >= Tag::MethodHandle && tag <= Tag::Dynamic);
}

}  // namespace

bool ClassParser::read_attribute_header(Owner owner, Attribute& attribute) {
  if (!need(6)) return false;
  const PoolIndex name = read_index();
  attribute.length = u4();
  attribute.start = at_;
  if (!is(Tag::Utf8, name)) return reject("{} {}", kOwnerWords[static_cast<int>(owner)].bad_name, number(name));
  TextFacts& known = facts(name);
  if (!known.has(kAttributeName)) {
    known.roles |= kAttributeName;
    known.attribute = attribute_kind(text(name), version());
  }
  attribute.kind = known.attribute;
  return true;
}

bool ClassParser::check_single(Owner owner, const Attribute& attribute, AttributeSet& seen) {
  return seen.insert(attribute.kind) || reject("Multiple {} attributes{}", attribute_name(attribute.kind),
                                               kOwnerWords[static_cast<int>(owner)].suffix);
}

bool ClassParser::parse_shared_attribute(Owner owner, const Attribute& attribute, AttributeSet& seen, uint16_t& hints) {
  switch (attribute.kind) {
    case AttributeKind::Synthetic:
    case AttributeKind::Deprecated:
      return attribute.length == 0 || owner == Owner::RecordComponent ||
             reject("Invalid {} {} attribute length {}", attribute_name(attribute.kind),
                    kOwnerWords[static_cast<int>(owner)].noun, attribute.length);
    case AttributeKind::Signature: return check_single(owner, attribute, seen) && parse_signature(owner, attribute);
    case AttributeKind::RuntimeVisibleAnnotations:
      if (!check_single(owner, attribute, seen) || !need(attribute.length)) return false;
      hints = read_hints(*file_, input_.subspan(at_, attribute.length));
      return true;
    case AttributeKind::RuntimeInvisibleAnnotations:
    case AttributeKind::RuntimeVisibleTypeAnnotations:
    case AttributeKind::RuntimeInvisibleTypeAnnotations: return check_single(owner, attribute, seen);
    default: return true;
  }
}

bool ClassParser::parse_signature(Owner owner, const Attribute& attribute) {
  if (attribute.length != 2) {
    switch (owner) {
      case Owner::Class: return reject("Wrong Signature attribute length {}", attribute.length);
      case Owner::Field: return reject("Wrong size {} for field's Signature attribute", attribute.length);
      case Owner::Method: return reject("Invalid Signature attribute length {}", attribute.length);
      default: return reject("Invalid Signature attribute length {} in Record component", attribute.length);
    }
  }
  if (!need(2)) return false;
  const PoolIndex signature = read_index();
  if (is(Tag::Utf8, signature)) return true;
  if (owner == Owner::Class) return reject("Invalid constant pool index {} in Signature attribute", number(signature));
  return reject("Invalid Signature attribute at constant pool index {}", number(signature));
}

bool ClassParser::parse_class_attributes() {
  file_->attributes_ = AttributeTable{at_};
  const bool ok = parse_attribute_table(Owner::Class, [&](const Attribute& attribute, AttributeSet& seen) {
    return parse_class_attribute(attribute, seen);
  });
  if (!ok) return false;

  const uint32_t end = at_;
  const auto parse_postponed = [&](const std::optional<Attribute>& attribute, auto parse_body) {
    if (!attribute) return true;
    at_ = attribute->start;
    return (this->*parse_body)(*attribute);
  };
  if (!parse_postponed(inner_classes_, &ClassParser::parse_inner_classes) ||
      !parse_postponed(nest_members_, &ClassParser::parse_class_list) ||
      !parse_postponed(record_, &ClassParser::parse_record) ||
      !parse_postponed(permitted_subclasses_, &ClassParser::parse_class_list)) {
    return false;
  }
  at_ = end;
  return bootstrap_methods_needed_ == 0 || !bootstrap_methods_.empty() || reject("Missing BootstrapMethods attribute");
}

bool ClassParser::parse_class_attribute(const Attribute& attribute, AttributeSet& seen) {
  const auto is_single = [&] { return check_single(Owner::Class, attribute, seen); };
  switch (attribute.kind) {
    case AttributeKind::SourceFile:
      if (attribute.length != 2) return reject("Wrong SourceFile attribute length");
      return is_single() && parse_source_file();
    case AttributeKind::SourceDebugExtension: return is_single();
    case AttributeKind::InnerClasses: inner_classes_ = attribute; return is_single();
    case AttributeKind::Record: record_ = attribute; return is_single();
    case AttributeKind::EnclosingMethod: return is_single() && parse_enclosing_method(attribute);
    case AttributeKind::BootstrapMethods: return is_single() && parse_bootstrap_methods(attribute);
    case AttributeKind::NestHost:
      if (seen.contains(AttributeKind::NestMembers)) return reject("Conflicting NestMembers and NestHost attributes");
      return is_single() && parse_nest_host(attribute);
    case AttributeKind::NestMembers:
      if (seen.contains(AttributeKind::NestHost)) return reject("Conflicting NestHost and NestMembers attributes");
      nest_members_ = attribute;
      file_->nest_members_ = attribute.start;
      return is_single();
    case AttributeKind::PermittedSubclasses:
      permitted_subclasses_ = attribute;
      return is_single() && ((file_->flags_ & acc::kFinal) == 0 ||
                             fail("PermittedSubclasses attribute in final class file {}", class_name_));
    default: return parse_shared_attribute(Owner::Class, attribute, seen, file_->hints_);
  }
}

bool ClassParser::parse_source_file() {
  if (!need(2)) return false;
  const PoolIndex name = read_index();
  return is(Tag::Utf8, name) || reject("Invalid SourceFile attribute at constant pool index {}", number(name));
}

bool ClassParser::parse_enclosing_method(const Attribute& attribute) {
  if (attribute.length != 4) return reject("Wrong EnclosingMethod attribute length {}", attribute.length);
  if (!need(4)) return false;
  const PoolIndex holder = read_index();
  if (holder == PoolIndex::None) return reject("Invalid class index in EnclosingMethod attribute");
  if (!is(Tag::Class, holder)) return reject("Invalid or out-of-bounds class index in EnclosingMethod attribute");
  return is_none_or(Tag::NameAndType, read_index()) ||
         reject("Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

bool ClassParser::parse_nest_host(const Attribute& attribute) {
  if (attribute.length != 2) return reject("Wrong NestHost attribute length");
  if (!need(2)) return false;
  const PoolIndex host = file_->nest_host_ = read_index();
  return is(Tag::Class, host) || reject("Nest-host class_info_index {} has bad constant type", number(host));
}

bool ClassParser::parse_class_list(const Attribute& attribute) {
  const std::string_view element = attribute.kind == AttributeKind::NestMembers ? "Nest member" : "Permitted subclass";
  if (!need(2)) return false;
  const uint16_t count = u2();
  if (!need(uint64_t{2} * count)) return false;
  for (int i = 0; i < count; ++i) {
    const PoolIndex index = read_index();
    if (!is(Tag::Class, index)) return reject("{} class_info_index {} has bad constant type", element, number(index));
  }
  return at_ == attribute.end() || reject("Wrong {} attribute length", attribute_name(attribute.kind));
}

bool ClassParser::parse_inner_classes(const Attribute& attribute) {
  if (!need(2)) return false;
  file_->inner_classes_ = at_;
  const uint16_t count = u2();
  if (!need(uint64_t{8} * count)) return false;
  for (int i = 0; i < count; ++i) {
    if (!check_inner_class(i)) return false;
  }
  if (strict_ && count > 1 && !check_nesting()) return false;
  return version() < 49 || at_ == attribute.end() || reject("Wrong InnerClasses attribute length");
}

bool ClassParser::check_inner_class(int index) {
  const auto [inner, outer, name, flags] = file_->inner_class(index);
  at_ += 6;
  const uint16_t module_flag = u2() & acc::kModule;
  if (!is(Tag::Class, inner)) return reject("inner_class_info_index {} has bad constant type", number(inner));
  if (!is_none_or(Tag::Class, outer)) return reject("outer_class_info_index {} has bad constant type", number(outer));
  if (outer != PoolIndex::None && file_->class_name(outer).text().starts_with('[')) {
    return reject("Outer class is an array class");
  }
  if (!is_none_or(Tag::Utf8, name)) return reject("inner_name_index {} has bad constant type", number(name));
  if (strict_ && inner == outer) return reject("Class is both outer and inner class");
  return check_class_flags(flags | module_flag);
}

// An exact repeat is an error. A table that lists a class in two ways, or puts one inside itself, is ignored as a
// whole: reflection would otherwise follow it in circles.
bool ClassParser::check_nesting() {
  // Classes are known here by the pool index of their name.
  struct Nesting {
    uint16_t row;   // Plus one.
    uint16_t walk;  // The first outward walk that came here, plus one.
  };
  std::vector<Nesting> classes(file_->pool_size_);
  const auto nesting_of = [&](PoolIndex index) -> Nesting& { return classes[number(file_->first_link(index))]; };
  const auto ignore_table = [&] {
    file_->inner_classes_ = 0;
    return true;
  };

  const int count = file_->inner_class_count();
  for (int i = 0; i < count; ++i) {
    const InnerClassInfo row = file_->inner_class(i);
    if (const int earlier = std::exchange(nesting_of(row.inner).row, i + 1)) {
      if (version() < 49 || row != file_->inner_class(earlier - 1)) return ignore_table();
      return reject("Duplicate entry in InnerClasses attribute");
    }
  }
  for (int i = 0; i < count; ++i) {
    for (PoolIndex at = file_->inner_class(i).inner; at != PoolIndex::None;) {
      Nesting& nesting = nesting_of(at);
      if (nesting.walk == i + 1) return ignore_table();
      if (nesting.walk != 0 || nesting.row == 0) break;
      nesting.walk = static_cast<uint16_t>(i + 1);
      at = file_->inner_class(nesting.row - 1).outer;
    }
  }
  return true;
}

bool ClassParser::parse_bootstrap_methods(const Attribute& attribute) {
  if (attribute.length < 2) return reject("Invalid BootstrapMethods attribute length {}", attribute.length);
  if (!need(attribute.length)) return false;
  bootstrap_methods_.resize(u2());
  if (std::ssize(bootstrap_methods_) < bootstrap_methods_needed_) return reject("Short length on BootstrapMethods");
  for (uint32_t& offset : bootstrap_methods_) {
    offset = at_;
    if (!need(4)) return false;
    const PoolIndex handle = read_index();
    const uint16_t count = u2();
    if (!is(Tag::MethodHandle, handle)) {
      return reject("bootstrap_method_index {} has bad constant type", number(handle));
    }
    if (at_ + uint64_t{2} * count > attribute.end()) {
      return reject("Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
    }
    for (int i = 0; i < count; ++i) {
      const PoolIndex argument = read_index();
      if (!is_loadable(file_->tag(argument)))
        return reject("argument_index {} has bad constant type", number(argument));
    }
  }
  return at_ == attribute.end() || reject("Bad length on BootstrapMethods");
}

bool ClassParser::parse_record(const Attribute& attribute) {
  if (!need(2)) return false;
  record_components_.resize(u2());
  for (RecordComponentInfo& component : record_components_) {
    if (!parse_record_component(component)) return false;
  }
  return at_ == attribute.end() || reject("Record attribute has wrong length");
}

bool ClassParser::parse_record_component(RecordComponentInfo& component) {
  const auto is_text = [&](PoolIndex index, std::string_view role) {
    return is(Tag::Utf8, index) ||
           reject("Invalid constant pool index {} for {} in Record attribute", number(index), role);
  };
  if (!need(6)) return false;
  component.name = read_index();
  component.descriptor = read_index();
  component.attributes = AttributeTable{at_};
  uint16_t unused_hints = 0;
  return is_text(component.name, "name") && check_field_name(component.name) &&
         is_text(component.descriptor, "descriptor") && check_field_descriptor(component.name, component.descriptor) &&
         parse_attribute_table(Owner::RecordComponent, [&](const Attribute& attribute, AttributeSet& seen) {
           return parse_shared_attribute(Owner::RecordComponent, attribute, seen, unused_hints);
         });
}

}  // namespace ijen
