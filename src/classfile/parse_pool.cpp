// The constant pool (JVMS 4.4): finding its entries, checking them, and numbering those that running code resolves.
#include <algorithm>

#include "classfile/class_parser.h"
#include "classfile/utf8.h"
#include "library/names.h"

namespace ijen {
namespace {

constexpr uint8_t kModuleTag = 19;
constexpr uint8_t kPackageTag = 20;

struct EntryFormat {
  uint8_t size;  // After the tag; for Utf8, of the length alone. 0 for an unknown tag.
  uint8_t first_version;
  BasicType type;
};

constexpr EntryFormat kFormats[] = {
    {},
    {2, 45, BasicType::Void},  // Utf8
    {},
    {4, 45, BasicType::Int},
    {4, 45, BasicType::Float},
    {8, 45, BasicType::Long},
    {8, 45, BasicType::Double},
    {2, 45, BasicType::Reference},  // Class
    {2, 45, BasicType::Reference},  // String
    {4, 45, BasicType::Void},       // FieldRef
    {4, 45, BasicType::Void},       // MethodRef
    {4, 45, BasicType::Void},       // InterfaceMethodRef
    {4, 45, BasicType::Void},       // NameAndType
    {},
    {},
    {3, 51, BasicType::Reference},  // MethodHandle
    {2, 51, BasicType::Reference},  // MethodType
    {4, 55, BasicType::Void},       // Dynamic
    {4, 51, BasicType::Void},       // InvokeDynamic
    {2, 53, BasicType::Void},       // Module
    {2, 53, BasicType::Void},       // Package
};

bool names_signature_polymorphic_method(const ClassFile& file, PoolIndex method_ref) {
  const MemberRef method = file.member(method_ref);
  return known::is_signature_polymorphic(file.class_name(method.holder).text(), method.name.text());
}

}  // namespace

bool ClassParser::parse_pool() {
  if (!read_pool_entries()) return false;
  if (module_tag_ != 0) return true;  // parse_identity() chooses the error.
  // An entry may point forward, so all links are checked before any is followed.
  for (const PoolIndex index : linking_entries_) {
    if (!check_links(index)) return false;
  }
  facts_.resize(file_->pool_size_);
  for (const PoolIndex index : linking_entries_) {
    if (!check_entry(index)) return false;
  }
  number_entries();
  return true;
}

bool ClassParser::read_pool_entries() {
  const uint16_t pool_size = file_->pool_size_;
  linking_entries_.reserve(pool_size);
  for (uint16_t i = 1; i < pool_size; ++i) {
    // The byte after each entry is known to be there.
    PoolEntry& entry = row(PoolIndex{i});
    entry.offset = at_;
    const uint8_t tag = u1();
    const EntryFormat format = tag < std::size(kFormats) ? kFormats[tag] : EntryFormat{};
    if (format.size == 0 || version() < format.first_version) {
      if (format.size == 0 || tag >= kModuleTag) return reject("Unknown constant tag {}", tag);
      return reject("Class file version does not support constant tag {}", tag);
    }

    if (Tag{tag} == Tag::Utf8) {
      if (!need(2)) return false;
      const uint16_t length = u2();
      if (!need(length + 1)) return false;
      const std::string_view spelled(reinterpret_cast<const char*>(&input_[at_]), length);
      if (strict_ && !is_legal_utf8(spelled, version() < 48)) return reject("Illegal UTF8 string in constant pool");
      entry.hash = Name::hash_of(spelled);
      at_ += length;
      continue;
    }

    if (is_wide(format.type) && i + 1 == pool_size) return reject("Invalid constant pool entry {}", i);
    if (!need(format.size + 1)) return false;
    at_ += format.size;
    entry.use = {0, format.type, 0};
    if (tag == kModuleTag || tag == kPackageTag) {
      if (module_tag_ == 0) module_tag_ = tag;
    } else if (Tag{tag} >= Tag::Class) {
      linking_entries_.push_back(PoolIndex{i});
    } else if (is_wide(format.type)) {
      ++i;
    }
  }
  return true;
}

bool ClassParser::check_links(PoolIndex index) {
  const auto expect = [&](Tag tag, PoolIndex link) {
    return is(tag, link) || reject("Invalid constant pool index {}", number(link));
  };
  switch (file_->tag(index)) {
    case Tag::FieldRef:
    case Tag::MethodRef:
    case Tag::InterfaceMethodRef:
      return expect(Tag::Class, file_->first_link(index)) && expect(Tag::NameAndType, file_->second_link(index));
    case Tag::NameAndType:
      return expect(Tag::Utf8, file_->first_link(index)) && expect(Tag::Utf8, file_->second_link(index));
    case Tag::InvokeDynamic: has_invoke_dynamic_ = true; [[fallthrough]];
    case Tag::Dynamic:
      bootstrap_methods_needed_ = std::max(bootstrap_methods_needed_, number(file_->first_link(index)) + 1);
      return expect(Tag::NameAndType, file_->second_link(index));
    case Tag::MethodHandle: return check_handle_link(index);
    default: return expect(Tag::Utf8, file_->first_link(index));
  }
}

bool ClassParser::check_handle_link(PoolIndex index) {
  const auto [kind, member] = file_->method_handle(index);
  if (member == PoolIndex::None || number(member) >= file_->pool_size_) {
    return reject("Invalid constant pool index {}", number(member));
  }
  const auto expect = [&, member = member](Tag tag, std::string_view what) {
    return is(tag, member) ||
           fail("Invalid constant pool index {} in class file {} (not {})", number(member), class_name_, what);
  };
  switch (kind) {
    case RefKind::GetField:
    case RefKind::GetStatic:
    case RefKind::PutField:
    case RefKind::PutStatic: return expect(Tag::FieldRef, "a field");
    case RefKind::InvokeStatic:
    case RefKind::InvokeSpecial:
      return (version() >= 52 && is(Tag::InterfaceMethodRef, member)) || expect(Tag::MethodRef, "a method");
    case RefKind::InvokeVirtual:
    case RefKind::NewInvokeSpecial: return expect(Tag::MethodRef, "a method");
    case RefKind::InvokeInterface: return expect(Tag::InterfaceMethodRef, "an interface method");
  }
  return reject("Bad method handle kind at constant pool index {}", number(index));
}

bool ClassParser::check_entry(PoolIndex index) {
  switch (file_->tag(index)) {
    case Tag::Class: return check_class_name(file_->first_link(index));
    case Tag::String: return true;
    case Tag::NameAndType: return check_name_and_type(index);
    case Tag::MethodHandle: return check_handle_name(index);
    case Tag::MethodType: return check_method_descriptor("type", file_->first_link(index));
    default: return check_reference(index);
  }
}

bool ClassParser::check_name_and_type(PoolIndex index) {
  const PoolIndex name = file_->first_link(index);
  const PoolIndex descriptor = file_->second_link(index);
  if (strict_ && (text(descriptor).empty() || text(name).empty())) {
    const PoolIndex empty = text(descriptor).empty() ? descriptor : name;
    return fail("Illegal zero length constant pool entry at {} in class {}", number(empty), class_name_);
  }
  if (text(descriptor).starts_with('(')) {
    return check_method_name(name) && check_method_descriptor(text(name), descriptor);
  }
  return check_field_name(name) && check_field_descriptor(name, descriptor);
}

// A member or a dynamic entry. The spelling of its name and descriptor is checked with their NameAndType.
bool ClassParser::check_reference(PoolIndex index) {
  const Tag tag = file_->tag(index);
  const PoolIndex pair = file_->name_and_type_of(index);
  const PoolIndex name = file_->first_link(pair);
  const PoolIndex descriptor = file_->second_link(pair);
  const bool is_call = tag != Tag::FieldRef && tag != Tag::Dynamic;
  if (is_call != text(descriptor).starts_with('(')) {
    if (is_call) return reject_descriptor("Method", text(name), descriptor);
    return reject_descriptor(tag == Tag::FieldRef ? "Field" : "CONSTANT_Dynamic", text(name), descriptor);
  }
  if (tag == Tag::MethodRef && text(name).starts_with('<') && text(name) != "<init>") {
    return reject("Bad method name at constant pool index {}", number(name));
  }
  return true;
}

bool ClassParser::check_handle_name(PoolIndex index) {
  const auto [kind, member] = file_->method_handle(index);
  if (kind < RefKind::InvokeVirtual || kind == RefKind::InvokeInterface) return true;
  const PoolIndex name = file_->first_link(file_->name_and_type_of(member));
  const bool constructs = kind == RefKind::NewInvokeSpecial;
  return constructs == (text(name) == "<init>") ||
         reject("Bad {} name at constant pool index {}", constructs ? "constructor" : "method", number(name));
}

void ClassParser::number_entries() {
  uint16_t slots = 0;
  uint16_t constants = 0;
  std::vector<PoolIndex> polymorphic_calls;
  for (const PoolIndex index : linking_entries_) {
    const Tag tag = file_->tag(index);
    if (tag == Tag::NameAndType) continue;
    PoolEntry::Use& use = row(index).use;
    if (use.type == BasicType::Void) {  // The tag alone does not give the type.
      const TextFacts& descriptor = facts(file_->second_link(file_->name_and_type_of(index)));
      use.type = descriptor.type;
      use.argument_slots = static_cast<uint8_t>(std::min<int>(descriptor.argument_slots, 255));
    }
    if (tag == Tag::MethodRef && names_signature_polymorphic_method(*file_, index)) {
      polymorphic_calls.push_back(index);
    } else if (tag == Tag::Class || tag == Tag::FieldRef || tag == Tag::MethodRef || tag == Tag::InterfaceMethodRef) {
      use.number = slots++;
    } else if (tag != Tag::InvokeDynamic) {
      use.number = constants++;
    }
  }
  file_->first_appendix_ = constants;
  file_->first_linked_call_slot_ = slots;
  for (const PoolIndex index : polymorphic_calls) row(index).use.number = slots++;
  file_->first_call_site_slot_ = slots;
}

}  // namespace ijen
