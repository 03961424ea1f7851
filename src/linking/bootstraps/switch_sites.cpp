// Linking a site of SwitchBootstraps, which javac writes for a switch with patterns.
//
// The site takes a value and an index to start at, and gives the index of the first label from there on that matches.
// The VM writes one test after another. Where the index is a constant, as in a switch without guards, the optimizer is
// left with the same chain of instanceof that a programmer would have written.
#include <fmt/core.h>
#include <algorithm>
#include <optional>

#include "base/text.h"
#include "classfile/utf8.h"
#include "linking/bootstraps/call_site.h"
#include "loading/initialize.h"
#include "loading/loader.h"
#include "object/known.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

struct SwitchLabel {
  enum class Kind : uint8_t { Type, Integer, Text, EnumConstant, EnumField };
  Kind kind;
  std::string class_name = {};  // Of a type or an enum.
  std::string_view text = {};   // Or the name of a constant.
  int32_t number = 0;
};

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.find_first_of(".;[/<>") == std::string_view::npos;
}

// The arguments that a dynamic constant passes to that method of an interface or a class. Nothing for any other entry.
std::optional<std::vector<PoolIndex>> arguments_of_call(const ClassFile& file, PoolIndex constant, KnownMethod method,
                                                        Tag method_tag) {
  if (file.tag(constant) != Tag::Dynamic) return std::nullopt;
  const DynamicRef dynamic = file.dynamic(constant);
  const BootstrapMethod bootstrap = file.bootstrap_method(dynamic.bootstrap);
  if (!is_handle_of(file, bootstrap.handle, KnownMethod::ConstantBootstraps_invoke) || bootstrap.arguments.empty() ||
      !is_handle_of(file, bootstrap.arguments[0], method, method_tag) ||
      dynamic.descriptor != known::descriptor_of(known::holder_of(method))) {
    return std::nullopt;
  }
  std::vector<PoolIndex> arguments;
  for (size_t i = 1; i < bootstrap.arguments.size(); ++i) arguments.push_back(bootstrap.arguments[i]);
  return arguments;
}

// From ClassDesc.of("p.Name"), with slashes.
std::optional<std::string> read_class_description(const ClassFile& file, PoolIndex constant) {
  const auto arguments = arguments_of_call(file, constant, KnownMethod::ClassDesc_of, Tag::InterfaceMethodRef);
  if (!arguments || arguments->size() != 1 || file.tag(arguments->front()) != Tag::String) return std::nullopt;
  std::string name(file.text(arguments->front()).text());
  if (name.ends_with('.')) return std::nullopt;
  std::string_view rest = name;
  do {
    if (!is_plain_name(take_until(rest, '.'))) return std::nullopt;
  } while (!rest.empty());
  std::ranges::replace(name, '.', '/');
  return name;
}

std::optional<SwitchLabel> constant_label(std::optional<std::string> enum_name, std::string_view name) {
  if (!enum_name || !is_plain_name(name)) return std::nullopt;
  return SwitchLabel{SwitchLabel::Kind::EnumConstant, std::move(*enum_name), name};
}

// From EnumDesc.of(ClassDesc.of("p.Name"), "CONSTANT").
std::optional<SwitchLabel> read_enum_description(const ClassFile& file, PoolIndex constant) {
  const auto arguments = arguments_of_call(file, constant, KnownMethod::EnumDesc_of, Tag::MethodRef);
  if (!arguments || arguments->size() != 2 || file.tag(arguments->back()) != Tag::String) return std::nullopt;
  return constant_label(read_class_description(file, arguments->front()), file.text(arguments->back()).text());
}

SwitchLabel type_label(const Class& type) { return {SwitchLabel::Kind::Type, std::string(type.name.text())}; }

std::optional<SwitchLabel> label_of_type_switch(const ClassFile& file, const StaticArgument& argument) {
  switch (argument.tag) {
    case Tag::Class: return type_label(*argument.klass);
    case Tag::String: return SwitchLabel{.kind = SwitchLabel::Kind::Text, .text = file.text(argument.index).text()};
    case Tag::Integer:
      return SwitchLabel{.kind = SwitchLabel::Kind::Integer,
                         .number = static_cast<int32_t>(file.number_bits(argument.index))};
    default: return read_enum_description(file, argument.index);
  }
}

std::optional<SwitchLabel> label_of_enum_switch(const ClassFile& file, const Class& selector,
                                                const StaticArgument& argument) {
  if (argument.tag == Tag::Class && argument.klass == &selector) return type_label(selector);
  if (argument.tag != Tag::String) return std::nullopt;
  return constant_label(std::string(selector.name.text()), file.text(argument.index).text());
}

// Whether the constant can be read from the field of its name, with no effect and no error. That is the usual case, and
// then its test is one comparison.
bool is_in_ready_field(const Class& host, const SwitchLabel& label) {
  const Class* klass = host.loader->find(Name(label.class_name));
  if (klass == nullptr || !klass->is_initialized() || klass->has(trait::kProvisional)) return false;
  if (!klass->in_same_package_as(host) && !(klass->is(acc::kPublic) && klass->module == host.module)) return false;
  const Field* field = klass->declared_field(Name(label.text), Name(klass->descriptor()));
  if (field == nullptr || !field->is_static() || !field->is(acc::kPublic) || !field->is(acc::kEnum)) return false;
  // An obfuscator renames fields, and leaves the constants' names.
  const Ref<> name = known::Enum_name.get_if_in(klass->mirror->get<Ref<>>(field->offset));
  return name && to_utf8(name) == label.text;
}

int32_t string_hash_of(std::string_view text) {
  std::u16string chars(utf16_length(text), 0);
  decode_utf8(text, chars.data());
  uint32_t hash = 0;
  for (const char16_t letter : chars) hash = hash * 31 + letter;
  return static_cast<int32_t>(hash);
}

class SwitchWriter {
 public:
  SwitchWriter(MethodWriter& code, std::span<const SwitchLabel> labels) : code_(code), labels_(labels) {}

  void write() {
    const auto count = static_cast<int32_t>(labels_.size());
    code_.load(BasicType::Int, kStart);
    code_.push_int(count + 1);
    code_.call(KnownMethod::Objects_checkIndex);
    code_.emit(Op::pop, -1);
    load_value();
    misses_.push_back(code_.branch(Op::ifnonnull, 1));
    write_match(-1);
    write_hash();
    for (int32_t i = 0; i < count; ++i) {
      code_.load(BasicType::Int, kStart);
      code_.push_int(i);
      misses_.push_back(code_.branch(Op::if_icmpgt, 2));
      write_test(labels_[i]);
      write_match(i);
    }
    write_match(count);
  }

 private:
  // The local variables.
  static constexpr int kValue = 0, kStart = 1, kHash = 2;

  void load_value() { code_.load(BasicType::Reference, kValue); }
  void load_value_as(KnownClass type) {
    load_value();
    code_.use_class(Op::checkcast, known::name_of(type));
  }
  void load_enum_name() {
    load_value_as(KnownClass::Enum);
    code_.call(KnownMethod::Enum_name);
  }

  size_t branch_unless_instance(std::string_view type) {
    load_value();
    code_.use_class(Op:: instanceof, type);
    return code_.branch(Op::ifeq, 1);
  }
  size_t branch_unless_instance(KnownClass type) { return branch_unless_instance(known::name_of(type)); }

  // The tests that have failed go on after it.
  void write_match(int32_t index) {
    code_.push_int(index);
    code_.return_value(BasicType::Int);
    for (const size_t miss : std::exchange(misses_, {})) code_.land(miss);
  }

  bool has_label(SwitchLabel::Kind kind) const { return std::ranges::count(labels_, kind, &SwitchLabel::kind) != 0; }

  // Of a string, or of a constant's name. It lets a label that does not match cost one comparison.
  void write_hash() {
    const bool has_text = has_label(SwitchLabel::Kind::Text), has_constant = has_label(SwitchLabel::Kind::EnumConstant);
    if (!has_text && !has_constant) return;
    code_.push_int(0);
    code_.store(BasicType::Int, kHash);
    if (has_text) {
      const size_t is_other = branch_unless_instance(KnownClass::String);
      load_value_as(KnownClass::String);
      store_hash(is_other);
    }
    if (has_constant) {
      const size_t is_other = branch_unless_instance(KnownClass::Enum);
      load_enum_name();
      store_hash(is_other);
    }
  }

  void store_hash(size_t branch_around) {
    code_.call(KnownMethod::Objects_hashCode);
    code_.store(BasicType::Int, kHash);
    code_.land(branch_around);
  }

  void write_test(const SwitchLabel& label) {
    switch (label.kind) {
      case SwitchLabel::Kind::Type: return misses_.push_back(branch_unless_instance(label.class_name));
      case SwitchLabel::Kind::Integer: return write_integer_test(label.number);
      case SwitchLabel::Kind::Text: return write_text_test(label.text);
      case SwitchLabel::Kind::EnumConstant: return write_constant_test(label);
      case SwitchLabel::Kind::EnumField: return write_field_test(label);
    }
  }

  void require_integer(int32_t number) {
    code_.push_int(number);
    misses_.push_back(code_.branch(Op::if_icmpne, 2));
  }

  void require_hash_of(std::string_view text) {
    code_.load(BasicType::Int, kHash);
    require_integer(string_hash_of(text));
  }

  void require_equal() {
    code_.call(KnownMethod::Object_equals);
    misses_.push_back(code_.branch(Op::ifeq, 1));
  }

  void write_integer_test(int32_t number) {
    const size_t is_no_number = branch_unless_instance(KnownClass::Number);
    load_value_as(KnownClass::Number);
    code_.call(KnownMethod::Number_intValue);
    require_integer(number);
    const size_t matches = code_.branch(Op::goto_, 0);
    code_.land(is_no_number);
    misses_.push_back(branch_unless_instance(KnownClass::Character));
    load_value_as(KnownClass::Character);
    code_.call(KnownMethod::Character_charValue);
    require_integer(number);
    code_.land(matches);
  }

  void write_text_test(std::string_view text) {
    require_hash_of(text);
    code_.push_string(text);
    load_value();
    require_equal();
  }

  void write_field_test(const SwitchLabel& label) {
    load_value();
    code_.use_field(Op::getstatic, label.class_name, label.text, fmt::format("L{};", label.class_name));
    misses_.push_back(code_.branch(Op::if_acmpne, 2));
  }

  // It goes by the name, so the enum is not initialized, and a constant that is gone matches nothing. Neither does one
  // whose enum is gone or has become inaccessible.
  void write_constant_test(const SwitchLabel& label) {
    require_hash_of(label.text);
    misses_.push_back(branch_unless_instance(KnownClass::Enum));
    code_.push_string(label.text);
    load_enum_name();
    require_equal();
    load_value_as(KnownClass::Enum);
    code_.call(KnownMethod::Enum_getDeclaringClass);
    const size_t resolution = code_.position();
    code_.push_class(label.class_name);
    const size_t matches = code_.branch(Op::if_acmpeq, 2);
    misses_.push_back(code_.branch(Op::goto_, 0));
    code_.start_handler(resolution, KnownClass::LinkageError);
    code_.emit(Op::pop, -1);
    misses_.push_back(code_.branch(Op::goto_, 0));
    code_.land(matches);
  }

  MethodWriter& code_;
  std::span<const SwitchLabel> labels_;
  std::vector<size_t> misses_;  // Branches to the next label.
};

// A selector of a primitive type is a preview feature.
bool has_usual_type(const ResolvedSite& site, bool is_of_enum) {
  const std::vector<Class*>& parameters = site.signature.parameters;
  if (parameters.size() != 2 || parameters[0]->is_primitive() || parameters[1]->value_type() != BasicType::Int ||
      site.signature.result->value_type() != BasicType::Int) {
    return false;
  }
  const Class& selector = *parameters[0];
  return !is_of_enum || (selector.is(acc::kEnum) && selector.super->known_id == KnownClass::Enum);
}

}  // namespace

bool is_enum_label(const ClassFile& file, PoolIndex index) { return read_enum_description(file, index).has_value(); }

Throws<Method*> link_switch(Thread& thread, const ResolvedSite& site, bool is_of_enum) {
  constexpr size_t kMostLabels = 1000, kMostInlinedLabels = 40;
  if (!has_usual_type(site, is_of_enum) || site.arguments.size() > kMostLabels)
    return leave_to_jdk(site, "an unusual switch");
  std::vector<SwitchLabel> labels;
  for (const StaticArgument& argument : site.arguments) {
    std::optional<SwitchLabel> label = is_of_enum
                                           ? label_of_enum_switch(site.file, *site.signature.parameters[0], argument)
                                           : label_of_type_switch(site.file, argument);
    if (!label) return leave_to_jdk(site, "an unusual label");
    if (label->kind == SwitchLabel::Kind::EnumConstant && is_in_ready_field(site.host, *label))
      label->kind = SwitchLabel::Kind::EnumField;
    labels.push_back(std::move(*label));
  }
  ClassWriter writer(fmt::format("{}$$TypeSwitch", site.host.name.text()), kLastVersionWithoutFrames);
  {
    MethodWriter code(writer, acc::kPrivate | acc::kStatic, known::name_of(KnownMethod::SwitchBootstraps_typeSwitch),
                      fmt::format("({}I)I", jvms::kObjectDescriptor));
    if (labels.size() <= kMostInlinedLabels) code.force_inlining();
    SwitchWriter(code, labels).write();
  }
  Class* klass = TRY(define_nestmate(thread, site.host, writer, writer.name()));
  if (klass == nullptr) return leave_to_jdk(site, "its class cannot be linked");
  TRY(initialize_class(thread, *klass));
  return &klass->methods()[0];
}

}  // namespace ijen
