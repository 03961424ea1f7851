#include "classfile/class_file.h"

#include "classfile/attribute_kind.h"
#include "classfile/member_index.h"

namespace ijen {
namespace {

PoolIndex index_at(const uint8_t* bytes) { return PoolIndex{load_big16(bytes)}; }

PoolIndexList list_in(Bytes body) { return {body.data() + 2, load_big16(body.data())}; }

// The Utf8 entry that an attribute such as Signature names.
std::optional<Name> text_in(const ClassFile& file, std::optional<Bytes> body) {
  if (!body) return std::nullopt;
  return file.utf8(index_at(body->data()));
}

}  // namespace

DynamicRef ClassFile::dynamic(PoolIndex dynamic_or_invoke_dynamic) const {
  const MemberRef pair = name_and_type(name_and_type_of(dynamic_or_invoke_dynamic));
  return {load_big16(payload(dynamic_or_invoke_dynamic)), pair.name, pair.descriptor};
}

BootstrapMethod ClassFile::bootstrap_method(uint16_t index) const {
  const uint32_t offset = rows(bootstrap_methods_)[index];
  return {index_at(at(offset)), counted_list(offset + 2)};
}

uint32_t ClassFile::call_site_slot(const MethodInfo& method, Bci invokedynamic) const {
  // A binary search whose one branch depends on the size alone, since the interpreter comes here for every execution.
  const std::span<const uint32_t> sites = rows(call_sites_);
  const uint32_t wanted = method.code_offset + invokedynamic;
  uint32_t first = 0;
  for (uint32_t left = call_sites_.size; left > 1; left -= left / 2) {
    first += sites[first + left / 2] <= wanted ? left / 2 : 0;
  }
  return first_call_site_slot_ + first;
}

int ClassFile::find_field(Name name, Name descriptor) const {
  return MemberIndex(*this, fields()).find(rows(field_index_), name, descriptor);
}

int ClassFile::find_method(Name name, Name descriptor) const {
  return MemberIndex(*this, methods()).find(rows(method_index_), name, descriptor);
}

AttributeTable ClassFile::code_attributes(const MethodInfo& method) const {
  if (method.code_length == 0) return AttributeTable::None;
  return AttributeTable{method.code_offset + method.code_length + 2 + 8 * static_cast<uint32_t>(handler_count(method))};
}

int ClassFile::line_number(const MethodInfo& method, Bci bci) const {
  int line = -1;
  Bci nearest{-1};
  for_each_attribute(code_attributes(method), "LineNumberTable", [&](Bytes table) {
    for (size_t row = 2; row < table.size() && nearest < bci; row += 4) {
      const Bci start{load_big16(&table[row])};
      if (start > bci || start < nearest) continue;
      nearest = start;
      line = load_big16(&table[row + 2]);
    }
  });
  return line;
}

std::optional<Name> ClassFile::local_variable_name(const MethodInfo& method, FrameSlot local, Bci bci) const {
  std::optional<Name> name;
  for_each_attribute(code_attributes(method), "LocalVariableTable", [&](Bytes table) {
    for (size_t row = 2; row < table.size() && !name; row += 10) {
      const Bci start{load_big16(&table[row])};
      const Bci end = start + load_big16(&table[row + 2]);
      if (load_big16(&table[row + 8]) == local && start <= bci && bci < end) name = utf8(index_at(&table[row + 4]));
    }
  });
  return name;
}

PoolIndexList ClassFile::checked_exceptions(const MethodInfo& method) const {
  const std::optional<Bytes> body = find_attribute(method.attributes, "Exceptions");
  return body ? list_in(*body) : PoolIndexList();
}

void ClassFile::for_each_attribute(AttributeTable table, std::string_view name, FunctionRef<void(Bytes)> visit) const {
  if (table == AttributeTable::None || attribute_kind(name, major_version_) == AttributeKind::TooNew) return;
  const uint8_t* count = at(static_cast<uint32_t>(table));
  const uint8_t* attribute = count + 2;
  for (int left = load_big16(count); left > 0; --left) {
    const Bytes body(attribute + 6, load_big32(attribute + 2));
    if (utf8(index_at(attribute)) == name) visit(body);
    attribute = body.data() + body.size();
  }
}

std::optional<Bytes> ClassFile::find_attribute(AttributeTable table, std::string_view name) const {
  std::optional<Bytes> first;
  for_each_attribute(table, name, [&](Bytes body) { first = first.value_or(body); });
  return first;
}

std::optional<Name> ClassFile::generic_signature(AttributeTable table) const {
  return text_in(*this, find_attribute(table, "Signature"));
}

std::optional<Name> ClassFile::source_file() const { return text_in(*this, find_attribute(attributes_, "SourceFile")); }

std::optional<PoolIndexList> ClassFile::permitted_subclasses() const {
  const std::optional<Bytes> body = find_attribute(attributes_, "PermittedSubclasses");
  if (!body) return std::nullopt;
  return list_in(*body);
}

InnerClassInfo ClassFile::inner_class(int index) const {
  constexpr uint16_t kMeaningful = acc::kClassFlags | acc::kPrivate | acc::kProtected | acc::kStatic;
  const uint8_t* row = at(inner_classes_ + 2 + 8 * index);
  uint16_t flags = load_big16(row + 6) & kMeaningful;
  if ((flags & acc::kInterface) != 0 && major_version_ < 50) flags |= acc::kAbstract;
  return {index_at(row), index_at(row + 2), index_at(row + 4), flags};
}

std::optional<EnclosingMethod> ClassFile::enclosing_method() const {
  const std::optional<Bytes> body = find_attribute(attributes_, "EnclosingMethod");
  if (!body) return std::nullopt;
  return EnclosingMethod{index_at(body->data()), index_at(body->data() + 2)};
}

std::optional<int> ClassFile::record_component_count() const {
  if (record_components_.offset == 0) return std::nullopt;
  return static_cast<int>(record_components_.size);
}

}  // namespace ijen
