// Assembles class files for tests. It checks nothing, so it writes bad ones as readily as good ones.
//
//   ClassBuilder builder("p/Example");
//   builder.add_method({.name = "one", .descriptor = "()I", .code = Code().op(Op::iconst_1).op(Op::ireturn)});
//   std::vector<uint8_t> bytes = builder.build();
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "classfile/bytecodes.h"
#include "classfile/class_file.h"

namespace ijen {

// Big-endian bytes: an instruction stream or the body of an attribute.
class ByteWriter {
 public:
  ByteWriter() = default;
  ByteWriter(std::initializer_list<uint8_t> bytes) : bytes_(bytes) {}

  ByteWriter& u1(int64_t value);
  ByteWriter& u2(int64_t value) { return u1(value >> 8).u1(value); }
  ByteWriter& u4(int64_t value) { return u2(value >> 16).u2(value); }
  ByteWriter& index(PoolIndex value) { return u2(static_cast<uint16_t>(value)); }
  ByteWriter& append(const ByteWriter& other);
  ByteWriter& text(std::string_view text);

  ByteWriter& op(Op code) { return u1(static_cast<uint8_t>(code)); }
  // The operand is a local, an immediate or a relative offset, written as wide as the instruction's format has it.
  // A local above 255 gets the wide prefix. The rest of a longer instruction follows with u1().
  ByteWriter& op(Op code, int operand);
  ByteWriter& op(Op code, PoolIndex operand) { return op(code, static_cast<int>(operand)); }
  // Pads to a multiple of four, as a switch needs.
  ByteWriter& align();

  int size() const { return static_cast<int>(bytes_.size()); }
  const std::vector<uint8_t>& bytes() const { return bytes_; }

 private:
  std::vector<uint8_t> bytes_;
};
using Code = ByteWriter;

struct AttributeSpec {
  std::string name;
  ByteWriter body{};
};

struct FieldSpec {
  uint16_t flags = 0;
  std::string name = "f";
  std::string descriptor = "I";
  std::vector<AttributeSpec> attributes{};
};

struct MethodSpec {
  uint16_t flags = acc::kPublic | acc::kStatic;
  std::string name = "m";
  std::string descriptor = "()V";
  uint16_t max_stack = 8;
  uint16_t max_locals = 8;
  Code code{};  // If empty, the method has no Code attribute.
  std::vector<ExceptionHandler> handlers{};
  std::vector<AttributeSpec> code_attributes{};
  std::vector<AttributeSpec> attributes{};
};

class ClassBuilder {
 public:
  // An empty `super_name` gives a super_class of 0.
  explicit ClassBuilder(std::string_view name = "T", std::string_view super_name = "java/lang/Object");

  ClassBuilder& version(uint16_t major, uint16_t minor = 0);  // 61.0 unless set.
  ClassBuilder& flags(uint16_t flags);                        // Public and super unless set.
  ClassBuilder& add_interface(std::string_view name);
  ClassBuilder& add_field(const FieldSpec& field);
  ClassBuilder& add_method(const MethodSpec& method);
  ClassBuilder& add_attribute(const AttributeSpec& attribute);
  // Gives the index in the BootstrapMethods attribute, which build() adds if there is any.
  uint16_t add_bootstrap_method(PoolIndex handle, const std::vector<PoolIndex>& arguments = {});

  // Pool entries. Asking twice for the same one gives the same index.
  PoolIndex entry(Tag tag, const ByteWriter& body);
  PoolIndex utf8(std::string_view text);
  PoolIndex int_constant(int32_t value);
  PoolIndex float_constant(float value);
  PoolIndex long_constant(int64_t value);
  PoolIndex double_constant(double value);
  PoolIndex class_ref(std::string_view name);
  PoolIndex string(std::string_view text);
  PoolIndex name_and_type(std::string_view name, std::string_view descriptor);
  PoolIndex field_ref(std::string_view holder, std::string_view name, std::string_view descriptor);
  PoolIndex method_ref(std::string_view holder, std::string_view name, std::string_view descriptor);
  PoolIndex interface_method_ref(std::string_view holder, std::string_view name, std::string_view descriptor);
  PoolIndex method_handle(RefKind kind, PoolIndex member);
  PoolIndex method_type(std::string_view descriptor);
  PoolIndex dynamic(uint16_t bootstrap, std::string_view name, std::string_view descriptor);
  PoolIndex invoke_dynamic(uint16_t bootstrap, std::string_view name, std::string_view descriptor);

  std::vector<uint8_t> build() const;

 private:
  // Rows that a count goes before.
  struct Table {
    int count = 0;
    ByteWriter rows;

    ByteWriter& add_row();
    ByteWriter counted() const { return ByteWriter().u2(count).append(rows); }
  };

  PoolIndex member_ref(Tag tag, std::string_view holder, std::string_view name, std::string_view descriptor);
  void add_attribute_to(Table& table, const AttributeSpec& attribute);
  ByteWriter attribute_table(const std::vector<AttributeSpec>& attributes);

  uint16_t major_ = 61;
  uint16_t minor_ = 0;
  uint16_t flags_ = acc::kPublic | acc::kSuper;
  Table pool_{1, {}};
  std::map<std::vector<uint8_t>, PoolIndex> known_entries_;
  PoolIndex this_class_;
  PoolIndex super_class_;
  Table interfaces_, fields_, methods_, attributes_, bootstrap_methods_;
};

}  // namespace ijen
