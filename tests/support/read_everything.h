// Calls every accessor of a ClassFile, so that a sanitizer sees any read that the parser has not made safe.
#pragma once

#include "base/fatal.h"
#include "classfile/class_file.h"
#include "classfile/descriptor.h"

namespace ijen {

// Gives a digest of what it read.
inline size_t read_everything(const ClassFile& file) {
  size_t digest = 0;
  const auto take = [&](std::string_view text) { digest = digest * 31 + Name::hash_of(text); };
  const auto take_optional = [&](std::optional<Name> name) { take(name.value_or(Name()).text()); };
  const auto take_class = [&](PoolIndex index) { take(index == PoolIndex::None ? "" : file.class_name(index).text()); };
  const auto take_classes = [&](PoolIndexList list) {
    for (const PoolIndex index : list) take_class(index);
  };
  const auto take_member = [&](Name name, Name descriptor) {
    const std::string_view type = descriptor.text();
    take(type[0] == '(' ? source_method_name("", name.text(), type) : source_type_name(type));
  };

  for (size_t i = 0; i < file.pool().size(); ++i) {
    const auto index = static_cast<PoolIndex>(i);
    const Tag tag = file.tag(index);
    if (tag == Tag::Class) take_class(index);
    if (tag == Tag::String || tag == Tag::MethodType) take(file.text(index).text());
    if (tag >= Tag::Integer && tag <= Tag::Double) digest += file.number_bits(index);
    if (tag == Tag::MethodHandle) take_class(file.member(file.method_handle(index).member).holder);
    if (tag >= Tag::FieldRef && tag <= Tag::InterfaceMethodRef) {
      require(file.use(index).number < file.slot_count(), "a member's slot is out of range");
      take_member(file.member(index).name, file.member(index).descriptor);
    }
    if (tag == Tag::Dynamic || tag == Tag::InvokeDynamic) {
      const DynamicRef site = file.dynamic(index);
      take_member(site.name, site.descriptor);
      for (const PoolIndex argument : file.bootstrap_method(site.bootstrap).arguments) {
        digest += static_cast<size_t>(file.use(argument).type);
      }
    }
  }

  int number = 0;
  for (const FieldInfo& field : file.fields()) {
    require(file.find_field(file.utf8(field.name), file.utf8(field.descriptor)) == number++, "a field is not found");
    take_optional(file.generic_signature(field.attributes));
  }
  number = 0;
  for (const MethodInfo& method : file.methods()) {
    const int found = file.find_method(file.utf8(method.name), file.utf8(method.descriptor));
    require(found == number++, "a method is not found");
    take_optional(file.generic_signature(method.attributes));
    take_optional(file.local_variable_name(method, FrameSlot{0}, kFirstBci));
    take_classes(file.checked_exceptions(method));
    digest += file.line_number(method, Bci{method.code_length});
    for (int i = 0; i < file.handler_count(method); ++i) take_class(file.handler(method, i).catch_type);
  }

  take_class(file.super_class());
  take_class(file.nest_host());
  take_classes(file.interfaces());
  take_classes(file.nest_members());
  take_classes(file.permitted_subclasses().value_or(PoolIndexList()));
  take_optional(file.source_file());
  take_optional(file.generic_signature(file.attributes()));
  if (const auto enclosing = file.enclosing_method()) take_class(enclosing->holder);
  for (int i = 0; i < file.inner_class_count(); ++i) take_class(file.inner_class(i).outer);
  for (int i = 0; i < file.record_component_count().value_or(0); ++i) {
    take_optional(file.generic_signature(file.record_component(i).attributes));
  }
  return digest;
}

}  // namespace ijen
