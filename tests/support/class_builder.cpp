#include "support/class_builder.h"

#include <bit>

namespace ijen {

ByteWriter& ByteWriter::u1(int64_t value) {
  bytes_.push_back(static_cast<uint8_t>(value));
  return *this;
}

ByteWriter& ByteWriter::append(const ByteWriter& other) {
  bytes_.insert(bytes_.end(), other.bytes_.begin(), other.bytes_.end());
  return *this;
}

ByteWriter& ByteWriter::text(std::string_view text) {
  for (const char letter : text) u1(letter);
  return *this;
}

ByteWriter& ByteWriter::op(Op code, int operand) {
  switch (info(code).format) {
    case OperandFormat::Local: return operand > UINT8_MAX ? op(Op::wide).op(code).u2(operand) : op(code).u1(operand);
    case OperandFormat::Byte:
    case OperandFormat::Increment:
    case OperandFormat::Pool8: return op(code).u1(operand);
    case OperandFormat::Branch32: return op(code).u4(operand);
    default: return op(code).u2(operand);
  }
}

ByteWriter& ByteWriter::align() {
  while (size() % 4 != 0) u1(0);
  return *this;
}

ByteWriter& ClassBuilder::Table::add_row() {
  ++count;
  return rows;
}

ClassBuilder::ClassBuilder(std::string_view name, std::string_view super_name)
    : this_class_(class_ref(name)), super_class_(super_name.empty() ? PoolIndex::None : class_ref(super_name)) {}

ClassBuilder& ClassBuilder::version(uint16_t major, uint16_t minor) {
  major_ = major;
  minor_ = minor;
  return *this;
}

ClassBuilder& ClassBuilder::flags(uint16_t flags) {
  flags_ = flags;
  return *this;
}

ClassBuilder& ClassBuilder::add_interface(std::string_view name) {
  interfaces_.add_row().index(class_ref(name));
  return *this;
}

ClassBuilder& ClassBuilder::add_field(const FieldSpec& field) {
  fields_.add_row().u2(field.flags).index(utf8(field.name)).index(utf8(field.descriptor));
  fields_.rows.append(attribute_table(field.attributes));
  return *this;
}

ClassBuilder& ClassBuilder::add_method(const MethodSpec& method) {
  std::vector<AttributeSpec> attributes = method.attributes;
  if (method.code.size() != 0) {
    ByteWriter body;
    body.u2(method.max_stack).u2(method.max_locals).u4(method.code.size()).append(method.code);
    body.u2(std::ssize(method.handlers));
    for (const ExceptionHandler& row : method.handlers)
      body.u2(row.start).u2(row.end).u2(row.handler).index(row.catch_type);
    body.append(attribute_table(method.code_attributes));
    attributes.insert(attributes.begin(), {"Code", body});
  }
  methods_.add_row().u2(method.flags).index(utf8(method.name)).index(utf8(method.descriptor));
  methods_.rows.append(attribute_table(attributes));
  return *this;
}

ClassBuilder& ClassBuilder::add_attribute(const AttributeSpec& attribute) {
  add_attribute_to(attributes_, attribute);
  return *this;
}

uint16_t ClassBuilder::add_bootstrap_method(PoolIndex handle, const std::vector<PoolIndex>& arguments) {
  ByteWriter& row = bootstrap_methods_.add_row().index(handle).u2(std::ssize(arguments));
  for (const PoolIndex argument : arguments) row.index(argument);
  return static_cast<uint16_t>(bootstrap_methods_.count - 1);
}

PoolIndex ClassBuilder::entry(Tag tag, const ByteWriter& body) {
  const ByteWriter row = ByteWriter().u1(static_cast<uint8_t>(tag)).append(body);
  const auto [known, is_new] = known_entries_.emplace(row.bytes(), static_cast<PoolIndex>(pool_.count));
  if (is_new) {
    pool_.add_row().append(row);
    if (tag == Tag::Long || tag == Tag::Double) ++pool_.count;
  }
  return known->second;
}

PoolIndex ClassBuilder::utf8(std::string_view text) {
  return entry(Tag::Utf8, ByteWriter().u2(std::ssize(text)).text(text));
}

PoolIndex ClassBuilder::int_constant(int32_t value) { return entry(Tag::Integer, ByteWriter().u4(value)); }

PoolIndex ClassBuilder::float_constant(float value) {
  return entry(Tag::Float, ByteWriter().u4(std::bit_cast<int32_t>(value)));
}

PoolIndex ClassBuilder::long_constant(int64_t value) {
  return entry(Tag::Long, ByteWriter().u4(value >> 32).u4(value));
}

PoolIndex ClassBuilder::double_constant(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  return entry(Tag::Double, ByteWriter().u4(bits >> 32).u4(bits));
}

PoolIndex ClassBuilder::class_ref(std::string_view name) { return entry(Tag::Class, ByteWriter().index(utf8(name))); }

PoolIndex ClassBuilder::string(std::string_view text) { return entry(Tag::String, ByteWriter().index(utf8(text))); }

PoolIndex ClassBuilder::name_and_type(std::string_view name, std::string_view descriptor) {
  return entry(Tag::NameAndType, ByteWriter().index(utf8(name)).index(utf8(descriptor)));
}

PoolIndex ClassBuilder::field_ref(std::string_view holder, std::string_view name, std::string_view descriptor) {
  return member_ref(Tag::FieldRef, holder, name, descriptor);
}

PoolIndex ClassBuilder::method_ref(std::string_view holder, std::string_view name, std::string_view descriptor) {
  return member_ref(Tag::MethodRef, holder, name, descriptor);
}

PoolIndex ClassBuilder::interface_method_ref(std::string_view holder, std::string_view name,
                                             std::string_view descriptor) {
  return member_ref(Tag::InterfaceMethodRef, holder, name, descriptor);
}

PoolIndex ClassBuilder::method_handle(RefKind kind, PoolIndex member) {
  return entry(Tag::MethodHandle, ByteWriter().u1(static_cast<uint8_t>(kind)).index(member));
}

PoolIndex ClassBuilder::method_type(std::string_view descriptor) {
  return entry(Tag::MethodType, ByteWriter().index(utf8(descriptor)));
}

PoolIndex ClassBuilder::dynamic(uint16_t bootstrap, std::string_view name, std::string_view descriptor) {
  return entry(Tag::Dynamic, ByteWriter().u2(bootstrap).index(name_and_type(name, descriptor)));
}

PoolIndex ClassBuilder::invoke_dynamic(uint16_t bootstrap, std::string_view name, std::string_view descriptor) {
  return entry(Tag::InvokeDynamic, ByteWriter().u2(bootstrap).index(name_and_type(name, descriptor)));
}

std::vector<uint8_t> ClassBuilder::build() const {
  ClassBuilder whole = *this;
  if (bootstrap_methods_.count != 0) whole.add_attribute({"BootstrapMethods", bootstrap_methods_.counted()});
  ByteWriter out;
  out.u4(0xCAFEBABE).u2(minor_).u2(major_).append(whole.pool_.counted());
  out.u2(flags_).index(this_class_).index(super_class_).append(interfaces_.counted());
  out.append(fields_.counted()).append(methods_.counted()).append(whole.attributes_.counted());
  return out.bytes();
}

PoolIndex ClassBuilder::member_ref(Tag tag, std::string_view holder, std::string_view name,
                                   std::string_view descriptor) {
  return entry(tag, ByteWriter().index(class_ref(holder)).index(name_and_type(name, descriptor)));
}

void ClassBuilder::add_attribute_to(Table& table, const AttributeSpec& attribute) {
  table.add_row().index(utf8(attribute.name)).u4(attribute.body.size()).append(attribute.body);
}

ByteWriter ClassBuilder::attribute_table(const std::vector<AttributeSpec>& attributes) {
  Table table;
  for (const AttributeSpec& attribute : attributes) add_attribute_to(table, attribute);
  return table.counted();
}

}  // namespace ijen
