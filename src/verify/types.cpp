#include "verify/types.h"

#include <fmt/core.h>

#include "classfile/descriptor.h"
#include "library/table.h"
#include "verify/report.h"

namespace ijen {
namespace {

// In the order of known_type.
constexpr KnownClass kKnownTypes[] = {KnownClass::Object,       KnownClass::Throwable, KnownClass::Cloneable,
                                      KnownClass::Serializable, KnownClass::String,    KnownClass::Class,
                                      KnownClass::MethodHandle, KnownClass::MethodType};
constexpr size_t kInitialBuckets = 128;
constexpr size_t kMaxParameters = 16 * MiB;

}  // namespace

TypeTable::TypeTable(const ClassFile& file, Name own_name, Report& report)
    : file_(file), report_(report), entries_(file.pool().size()), buckets_(kInitialBuckets) {
  parameters_.reserve(kInitialBuckets);
  parameters_.emplace_back();
  names_.reserve(kInitialBuckets / 2);
  for (const KnownClass id : kKnownTypes) number_of(Name(known::name_of(id)));
  this_class_ = of_name(own_name);
  entries_[static_cast<size_t>(file.this_class())].type = this_class_;
  if (file.super_class() != PoolIndex::None) super_class_ = of_class_entry(file.super_class());
}

SlotType TypeTable::of_name(Name class_name) {
  report_.spend(class_name.text().size());
  if (class_name.text().starts_with('[')) return of_descriptor(class_name.text());
  return SlotType::reference(number_of(class_name));
}

SlotType TypeTable::of_descriptor(std::string_view descriptor) {
  int dimensions = 0;
  for (; descriptor[0] == '['; descriptor.remove_prefix(1)) ++dimensions;
  const BasicType element = basic_type_of(descriptor[0]);
  if (element == BasicType::Reference)
    return SlotType::reference(number_of(Name(class_name_in(descriptor))), dimensions);
  return dimensions == 0 ? SlotType::of(element) : SlotType::array_of(element).with_dimensions(dimensions);
}

void TypeTable::read_signature(PoolIndex index, bool is_text) {
  std::string_view descriptor = (is_text ? file_.utf8(index) : file_.name_and_type(index).descriptor).text();
  report_.spend(descriptor.size());
  // Many entries can share one long descriptor.
  if (parameters_.size() > kMaxParameters) report_.too_large("memory");
  if (report_.failure()) descriptor = "V";
  const size_t first = parameters_.size();
  if (descriptor[0] == '(') {
    descriptor.remove_prefix(1);
    while (descriptor[0] != ')') {
      const size_t length = field_descriptor_length(descriptor);
      parameters_.push_back(of_descriptor(descriptor.substr(0, length)));
      descriptor.remove_prefix(length);
    }
    descriptor.remove_prefix(1);
  }
  Entry& entry = entries_[static_cast<size_t>(index)];
  entry.type = of_descriptor(descriptor);
  entry.first_parameter = first;
  entry.parameter_count = parameters_.size() - first;
}

uint32_t& TypeTable::bucket_for(Name class_name) {
  const size_t mask = buckets_.size() - 1;
  for (size_t at = class_name.hash() & mask;; at = (at + 1) & mask) {
    uint32_t& bucket = buckets_[at];
    if (bucket == 0 || names_[bucket - SlotType::kFirstClass] == class_name) return bucket;
    // Names can be chosen to collide.
    report_.spend(4);
  }
}

uint32_t TypeTable::number_of(Name class_name) {
  if (report_.failure()) return known_type::kObject.element();
  uint32_t& bucket = bucket_for(class_name);
  if (bucket != 0) return bucket;
  const auto number = static_cast<uint32_t>(SlotType::kFirstClass + names_.size());
  if (number == SlotType::kElementLimit) {
    report_.too_large("memory");
    return known_type::kObject.element();
  }
  bucket = number;
  names_.push_back(class_name);
  if (2 * names_.size() > buckets_.size()) {
    buckets_.assign(4 * buckets_.size(), 0);
    for (uint32_t i = 0; i < names_.size(); ++i) bucket_for(names_[i]) = SlotType::kFirstClass + i;
  }
  return number;
}

std::string TypeTable::describe(SlotType type) const {
  switch (type.kind()) {
    case SlotType::Top: return "top";
    case SlotType::Int: return "integer";
    case SlotType::Float: return "float";
    case SlotType::Long: return "long";
    case SlotType::Double: return "double";
    case SlotType::LongEnd: return "long_2nd";
    case SlotType::DoubleEnd: return "double_2nd";
    case SlotType::ReturnAddress: return fmt::format("return address of subroutine {}", type.bci());
    case SlotType::UninitializedThis: return "uninitializedThis";
    case SlotType::Uninitialized: return fmt::format("uninitialized {}", type.bci());
    case SlotType::Null: return "null";
    case SlotType::Reference: break;
  }
  const std::string brackets(type.dimensions(), '[');
  if (type.has_primitive_element()) {
    return fmt::format("'{}{}'", brackets, descriptor_letter(static_cast<BasicType>(type.element())));
  }
  const std::string_view name = element_name(type).text();
  return type.is_array() ? fmt::format("'{}L{};'", brackets, name) : fmt::format("'{}'", name);
}

}  // namespace ijen
