#include "loading/event_classes.h"

#include <string>

#include "base/flags.h"
#include "classfile/bytecodes.h"
#include "classfile/class_writer.h"
#include "classfile/parser.h"
#include "library/recorder_names.h"
#include "loading/loader.h"

namespace ijen {
namespace {

struct AddedMember {
  uint16_t flags;
  std::string_view name;
  std::string_view descriptor;
};

std::string_view settings_descriptor_for(const Class& klass) {
  return known::event_settings_descriptor(is_subclass(*klass.super, KnownClass::RecorderEvent));
}

std::array<AddedMember, 3> added_fields(const Class& klass) {
  constexpr uint16_t kOwn = acc::kPrivate | acc::kSynthetic;
  return {{{kOwn | acc::kStatic, known::event_settings_field(), settings_descriptor_for(klass)},
           {kOwn | acc::kTransient, known::kEventStartField, "J"},
           {kOwn | acc::kTransient, known::kEventDurationField, "J"}}};
}

constexpr KnownMethod kAddedMethods[] = {KnownMethod::InternalEvent_begin, KnownMethod::InternalEvent_end,
                                         KnownMethod::InternalEvent_commit, KnownMethod::InternalEvent_isEnabled,
                                         KnownMethod::InternalEvent_shouldCommit};

bool has_any_added_member(const Class& klass, const ClassFile& file) {
  auto has_field = [&](const AddedMember& field) {
    return file.find_field(Name(field.name), Name(field.descriptor)) >= 0;
  };
  auto has_method = [&](KnownMethod id) {
    return file.find_method(Name(known::name_of(id)), Name(known::descriptor_of(id))) >= 0;
  };
  return std::ranges::any_of(added_fields(klass), has_field) || std::ranges::any_of(kAddedMethods, has_method);
}

// JVMS 4.5 and 4.6: a member's flags, name and descriptor come before its attributes.
size_t start_of_member(AttributeTable attributes) { return static_cast<size_t>(attributes) - 3 * sizeof(uint16_t); }

std::vector<uint8_t> without_final_methods(const ClassFile& file) {
  std::vector<uint8_t> bytes(file.bytes().begin(), file.bytes().end());
  for (const MethodInfo& method : file.methods()) bytes[start_of_member(method.attributes) + 1] &= ~acc::kFinal;
  return bytes;
}

// Adds to the end of a file's pool, and to the start of its fields and of its methods.
class MemberAdder {
 public:
  explicit MemberAdder(const ClassFile& file) : file_(file), pool_size_(file.pool().size()) {}

  void add_field(const AddedMember& field) {
    fields_ += header_of(field) + big16(0);
    ++field_count_;
  }

  // It returns nothing or false.
  void add_empty_method(const AddedMember& method) {
    const std::string code = method.descriptor.ends_with('V')
                                 ? std::string{static_cast<char>(Op::return_)}
                                 : std::string{static_cast<char>(Op::iconst_0), static_cast<char>(Op::ireturn)};
    const std::string body = big16(1) + big16(1) + big32(code.size()) + code + big16(0) + big16(0);
    methods_ += header_of(method) + big16(1);
    methods_ += utf8("Code") + big32(body.size()) + body;
    ++method_count_;
  }

  std::optional<std::vector<uint8_t>> finish() const {
    if (std::max({pool_size_, field_count_, method_count_}) > UINT16_MAX) return std::nullopt;
    // JVMS 4.1: each of the three has its count in front, and the flags and two classes come before the interfaces.
    constexpr size_t kCount = sizeof(uint16_t), kPoolCountAt = 8;
    const size_t methods_at = file_.methods().empty() ? static_cast<size_t>(file_.attributes()) - kCount
                                                      : start_of_member(file_.methods()[0].attributes) - kCount;
    const size_t fields_at =
        (file_.fields().empty() ? methods_at : start_of_member(file_.fields()[0].attributes)) - kCount;
    const size_t pool_end = fields_at - kCount * (4 + file_.interfaces().size());
    const std::string whole = part(0, kPoolCountAt) + big16(pool_size_) + part(kPoolCountAt + kCount, pool_end) +
                              pool_ + part(pool_end, fields_at) + big16(field_count_) + fields_ +
                              part(fields_at + kCount, methods_at) + big16(method_count_) + methods_ +
                              part(methods_at + kCount, file_.bytes().size());
    return std::vector<uint8_t>(whole.begin(), whole.end());
  }

 private:
  std::string part(size_t start, size_t end) const {
    return {file_.bytes().begin() + start, file_.bytes().begin() + end};
  }

  std::string utf8(std::string_view text) {
    pool_.append(static_cast<char>(Tag::Utf8) + big16(text.size())) += text;
    return big16(pool_size_++);
  }

  std::string header_of(const AddedMember& member) {
    const std::string name = utf8(member.name);
    return big16(member.flags) + name + utf8(member.descriptor);
  }

  const ClassFile& file_;
  size_t pool_size_;
  size_t field_count_ = file_.fields().size();
  size_t method_count_ = file_.methods().size();
  std::string pool_, fields_, methods_;
};

}  // namespace

std::optional<std::vector<uint8_t>> shape_event_class(const Class& klass, const ClassFile& file) {
  if (klass.loader->is_boot() && klass.name == known::name_of(KnownClass::RecorderEvent))
    return without_final_methods(file);
  // A hidden class cannot be redefined.
  if ((file.flags() & acc::kAbstract) != 0 || klass.has(trait::kHidden) || has_any_added_member(klass, file))
    return std::nullopt;
  MemberAdder adder(file);
  for (const AddedMember& field : added_fields(klass)) adder.add_field(field);
  for (const KnownMethod id : kAddedMethods)
    adder.add_empty_method({acc::kPublic | acc::kSynthetic, known::name_of(id), known::descriptor_of(id)});
  return adder.finish();
}

std::optional<std::vector<uint8_t>> shape_next_version(const Class& klass, Bytes bytes) {
  if (!is_event_class(klass)) return std::nullopt;
  const auto parsed = parse_class_file(bytes, {.expected_name = {}, .preview_enabled = flags.EnablePreview});
  const auto* file = std::get_if<OwnedClassFile>(&parsed);
  return file != nullptr ? shape_event_class(klass, **file) : std::nullopt;
}

Field* event_settings_of(const Class& klass) {
  if (!is_event_class(klass)) return nullptr;
  Field* field = klass.declared_field(Name(known::event_settings_field()), Name(settings_descriptor_for(klass)));
  return field != nullptr && field->is_static() && field->is(acc::kSynthetic) ? field : nullptr;
}

}  // namespace ijen
