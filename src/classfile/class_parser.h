// The state that the parts of the parser share. Only parser.cpp and the parse_*.cpp files include this.
//
// The parser copies the input into the block first, so that the caller cannot change what has been checked, and then
// reads it once from start to end. Each step returns false after recording the error. The order of the checks and the
// messages are those that programs see on HotSpot.
#pragma once

#include <fmt/core.h>

#include <utility>
#include <vector>

#include "classfile/attribute_kind.h"
#include "classfile/parser.h"
#include "classfile/spelling.h"

namespace ijen {

class ClassParser {
 public:
  explicit ClassParser(const ParseOptions& options) : options_(options), strict_(!options.trusted) {}
  ClassParser(const ClassParser&) = delete;
  ClassParser& operator=(const ClassParser&) = delete;
  ~ClassParser() { FreeClassFile()(file_); }

  std::variant<OwnedClassFile, ParseError> parse(Bytes input);

 private:
  struct Attribute {
    AttributeKind kind;
    uint32_t start;  // Of the body.
    uint32_t length;

    uint64_t end() const { return uint64_t{start} + length; }
  };

  class AttributeSet {
   public:
    bool contains(AttributeKind kind) const { return (bits_ >> static_cast<int>(kind) & 1) != 0; }
    // False if it was there already.
    bool insert(AttributeKind kind) {
      const bool is_new = !contains(kind);
      bits_ |= 1U << static_cast<int>(kind);
      return is_new;
    }

   private:
    uint32_t bits_ = 0;
  };

  // What an attribute is attached to.
  enum class Owner : uint8_t { Class, Field, Method, RecordComponent, Code };

  // What is known of a Utf8 entry, so that text is scanned once for each role however often it is used.
  enum Role : uint8_t {
    kClassName = 1,
    kFieldName = 2,
    kMethodName = 4,
    kFieldDescriptor = 8,
    kMethodDescriptor = 16,
    kAttributeName = 32,
  };
  struct TextFacts {
    uint8_t roles;
    AttributeKind attribute;
    BasicType type;
    uint16_t argument_slots;

    bool has(Role role) const { return (roles & role) != 0; }
  };

  // parser.cpp: the outline of the file.
  bool parse_prologue();
  bool check_version(uint16_t major, uint16_t minor);
  bool parse_identity();
  bool check_class_flags(uint16_t flags);
  bool parse_interfaces();
  bool check_ending();
  OwnedClassFile finish();

  // parse_pool.cpp
  bool parse_pool();
  bool read_pool_entries();
  bool check_links(PoolIndex index);
  bool check_handle_link(PoolIndex index);
  bool check_entry(PoolIndex index);
  bool check_name_and_type(PoolIndex index);
  bool check_reference(PoolIndex index);
  bool check_handle_name(PoolIndex index);
  void number_entries();

  // parse_names.cpp: each takes the indexes of Utf8 entries.
  bool check_class_name(PoolIndex name);
  bool check_field_name(PoolIndex name);
  bool check_method_name(PoolIndex name);
  bool check_field_descriptor(PoolIndex name, PoolIndex descriptor);
  bool check_method_descriptor(std::string_view name, PoolIndex descriptor);
  bool reject_descriptor(std::string_view what, std::string_view name, PoolIndex descriptor,
                         DescriptorShape::Fault fault = DescriptorShape::Fault::Malformed);

  // parse_members.cpp
  bool parse_fields();
  bool parse_field(FieldInfo& field);
  bool parse_field_attribute(FieldInfo& field, const Attribute& attribute, AttributeSet& seen);
  bool check_constant_value(const FieldInfo& field);
  bool parse_methods();
  bool parse_method(MethodInfo& method);
  bool parse_method_flags(MethodInfo& method, uint16_t flags);
  bool parse_method_attribute(MethodInfo& method, const Attribute& attribute, AttributeSet& seen);
  bool parse_exceptions(const Attribute& attribute);

  // parse_code.cpp
  bool parse_code(MethodInfo& method, const Attribute& code);
  void find_call_sites(const MethodInfo& method);
  bool parse_handlers(const MethodInfo& method);
  bool parse_line_numbers(const MethodInfo& method, const Attribute& attribute);
  bool parse_variables(const MethodInfo& method, const Attribute& attribute);
  bool parse_variable(const MethodInfo& method, AttributeKind table);
  bool match_variables();

  // parse_attributes.cpp
  bool read_attribute_header(Owner owner, Attribute& attribute);
  bool parse_shared_attribute(Owner owner, const Attribute& attribute, AttributeSet& seen, uint16_t& hints);
  bool parse_signature(Owner owner, const Attribute& attribute);
  bool check_single(Owner owner, const Attribute& attribute, AttributeSet& seen);
  bool parse_class_attributes();
  bool parse_class_attribute(const Attribute& attribute, AttributeSet& seen);
  bool parse_source_file();
  bool parse_enclosing_method(const Attribute& attribute);
  bool parse_nest_host(const Attribute& attribute);
  bool parse_class_list(const Attribute& attribute);
  bool parse_inner_classes(const Attribute& attribute);
  bool check_inner_class(int index);
  bool check_nesting();
  bool parse_bootstrap_methods(const Attribute& attribute);
  bool parse_record(const Attribute& attribute);
  bool parse_record_component(RecordComponentInfo& component);

  // Reads an attribute table. `parse_body` starts at each body, and may stop anywhere.
  template <class ParseBody>
  bool parse_attribute_table(Owner owner, ParseBody parse_body) {
    if (!need(2)) return false;
    AttributeSet seen;
    for (int left = u2(); left > 0; --left) {
      Attribute attribute{};
      if (!read_attribute_header(owner, attribute) || !parse_body(attribute, seen)) return false;
      at_ = attribute.start;
      if (!need(attribute.length)) return false;
      at_ += attribute.length;
    }
    return true;
  }

  // The readers check nothing: call need() first.
  bool need(uint64_t count) { return count <= input_.size() - at_ || fail("Truncated class file"); }
  uint8_t u1() { return input_[at_++]; }
  uint16_t u2() { return load_big16(input_.data() + std::exchange(at_, at_ + 2)); }
  uint32_t u4() { return load_big32(input_.data() + std::exchange(at_, at_ + 4)); }
  PoolIndex read_index() { return PoolIndex{u2()}; }

  static uint16_t number(PoolIndex index) { return static_cast<uint16_t>(index); }
  bool is(Tag tag, PoolIndex index) const { return file_->tag(index) == tag; }
  bool is_none_or(Tag tag, PoolIndex index) const { return index == PoolIndex::None || is(tag, index); }
  std::string_view text(PoolIndex utf8) const { return file_->utf8(utf8).text(); }
  TextFacts& facts(PoolIndex utf8) { return facts_[number(utf8)]; }
  PoolEntry& row(PoolIndex index) { return const_cast<PoolEntry&>(file_->entry(index)); }
  uint16_t version() const { return file_->major_version_; }
  bool is_interface() const { return (file_->flags_ & acc::kInterface) != 0; }

  template <class... Args>
  [[gnu::cold]] bool fail_with(ParseError::Kind kind, fmt::format_string<Args...> format, Args... args) {
    return record_error(kind, format, fmt::make_format_args(args...), false);
  }
  template <class... Args>
  [[gnu::cold]] bool fail(fmt::format_string<Args...> format, Args... args) {
    return record_error(ParseError::Kind::ClassFormat, format, fmt::make_format_args(args...), false);
  }
  // Like fail(), and ends the message with "in class file" and the name.
  template <class... Args>
  [[gnu::cold]] bool reject(fmt::format_string<Args...> format, Args... args) {
    return record_error(ParseError::Kind::ClassFormat, format, fmt::make_format_args(args...), true);
  }
  bool record_error(ParseError::Kind kind, fmt::string_view format, fmt::format_args args, bool name_the_file);

  const ParseOptions& options_;
  const bool strict_;
  NameRules name_rules_ = NameRules::Any;
  std::string_view class_name_;  // For messages.
  ParseError error_{};

  Bytes input_;
  uint32_t at_ = 0;
  ClassFile* file_ = nullptr;

  std::vector<TextFacts> facts_;
  std::vector<PoolIndex> linking_entries_;  // Those that point to other entries: all but text and numbers.
  uint8_t module_tag_ = 0;  // Of a Module or Package entry: an error, but a module's flag is reported first.
  int bootstrap_methods_needed_ = 0;
  bool has_invoke_dynamic_ = false;
  // Attributes of the class that are read once the whole table is known to be sound.
  std::optional<Attribute> inner_classes_, nest_members_, record_, permitted_subclasses_;
  // The rows of the current method's LocalVariableTables and LocalVariableTypeTables, without their types.
  std::vector<uint64_t> variables_;
  std::vector<uint64_t> generic_variables_;

  // The tables that finish() appends to the block.
  std::vector<FieldInfo> fields_;
  std::vector<MethodInfo> methods_;
  std::vector<uint16_t> field_index_;
  std::vector<uint16_t> method_index_;
  std::vector<uint32_t> call_sites_;
  std::vector<uint32_t> bootstrap_methods_;
  std::vector<RecordComponentInfo> record_components_;
};

}  // namespace ijen
