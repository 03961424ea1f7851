// Verification types (JVMS 4.10.1.2), and the table that numbers the class names in them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classfile/class_file.h"

namespace ijen {

class Report;

// What one slot holds, in 32 bits. Two types are the same exactly if their bits are.
class SlotType {
 public:
  enum Kind : uint8_t {
    Top,
    Int,
    Float,
    Long,
    Double,
    LongEnd,  // The second slot of a long.
    DoubleEnd,
    ReturnAddress,
    UninitializedThis,
    Uninitialized,
    Null,
    Reference,
  };
  // A reference has dimensions and an element: a primitive BasicType, or a class that the TypeTable has numbered.
  static constexpr uint32_t kFirstClass = static_cast<uint32_t>(BasicType::Reference);
  static constexpr uint32_t kElementLimit = 1 << 20;
  static constexpr int kMaxDimensions = 255;

  constexpr SlotType() = default;
  constexpr SlotType(Kind kind) : bits_(kind) {}  // NOLINT(google-explicit-constructor)
  static constexpr SlotType reference(uint32_t element, int dimensions = 0) { return {Reference, element, dimensions}; }
  static constexpr SlotType array_of(BasicType element) { return reference(static_cast<uint32_t>(element), 1); }
  static constexpr SlotType uninitialized(Bci creation) { return {Uninitialized, static_cast<uint32_t>(creation), 0}; }
  static constexpr SlotType return_address(Bci entry) { return {ReturnAddress, static_cast<uint32_t>(entry), 0}; }
  // Of a primitive value. Void gives Top.
  static constexpr SlotType of(BasicType type) {
    switch (type) {
      case BasicType::Float: return Float;
      case BasicType::Long: return Long;
      case BasicType::Double: return Double;
      case BasicType::Void: return Top;
      default: return Int;
    }
  }

  constexpr bool operator==(const SlotType&) const = default;
  constexpr Kind kind() const { return static_cast<Kind>(bits_ & 0xf); }
  constexpr bool is_wide() const { return bits_ == Long || bits_ == Double; }
  constexpr bool is_wide_end() const { return bits_ == LongEnd || bits_ == DoubleEnd; }
  constexpr SlotType wide_end() const { return bits_ == Long ? LongEnd : DoubleEnd; }
  constexpr bool is_any_reference() const { return kind() >= UninitializedThis; }
  constexpr bool is_initialized_reference() const { return kind() >= Null; }

  constexpr Bci bci() const { return static_cast<Bci>(element()); }  // Of the new instruction, or of the subroutine.
  constexpr uint32_t element() const { return bits_ >> 12; }
  constexpr int dimensions() const { return static_cast<int>(bits_ >> 4 & 0xff); }
  constexpr bool is_array() const { return dimensions() != 0; }
  constexpr bool has_primitive_element() const { return element() < kFirstClass; }
  constexpr bool is_reference_array() const { return dimensions() > (has_primitive_element() ? 1 : 0); }
  constexpr SlotType with_dimensions(int dimensions) const { return reference(element(), dimensions); }

 private:
  constexpr SlotType(Kind kind, uint32_t element, int dimensions)
      : bits_(kind | static_cast<uint32_t>(dimensions) << 4 | element << 12) {}

  uint32_t bits_ = Top;
};

// The classes that the rules name, in the order in which every table numbers them.
namespace known_type {
inline constexpr SlotType kObject = SlotType::reference(SlotType::kFirstClass),
                          kThrowable = SlotType::reference(SlotType::kFirstClass + 1),
                          kCloneable = SlotType::reference(SlotType::kFirstClass + 2),
                          kSerializable = SlotType::reference(SlotType::kFirstClass + 3),
                          kString = SlotType::reference(SlotType::kFirstClass + 4),
                          kClass = SlotType::reference(SlotType::kFirstClass + 5),
                          kMethodHandle = SlotType::reference(SlotType::kFirstClass + 6),
                          kMethodType = SlotType::reference(SlotType::kFirstClass + 7);
}  // namespace known_type

// A descriptor as types, one for each value. A field's has only a result. Good until the table is asked for another.
struct Signature {
  std::span<const SlotType> parameters;
  SlotType result;  // Top for void.
};

// The types that one class file names. Each pool entry is read once. Past a limit the table tells the report, and
// goes on with Object: the verdict is settled by then.
class TypeTable {
 public:
  TypeTable(const ClassFile& file, Name own_name, Report& report);

  SlotType this_class() const { return this_class_; }
  SlotType super_class() const { return super_class_; }  // Top for Object.

  SlotType of_name(Name class_name);
  SlotType of_class_entry(PoolIndex index) {
    SlotType& known = entries_[static_cast<size_t>(index)].type;
    if (known == SlotType::Top) known = of_name(file_.class_name(index));
    return known;
  }
  Signature signature_of(const MethodInfo& method) { return signature(method.descriptor, true); }
  Signature signature_of(PoolIndex member_or_dynamic) {
    return signature(file_.name_and_type_of(member_or_dynamic), false);
  }

  Name element_name(SlotType type) const { return names_[type.element() - SlotType::kFirstClass]; }
  std::string describe(SlotType type) const;

 private:
  struct Entry {
    SlotType type;  // A class, or a signature's result.
    uint32_t first_parameter;
    uint32_t parameter_count;
  };

  Signature signature(PoolIndex index, bool is_text) {
    const Entry& entry = entries_[static_cast<size_t>(index)];
    if (entry.first_parameter == 0) read_signature(index, is_text);
    return {{parameters_.data() + entry.first_parameter, entry.parameter_count}, entry.type};
  }
  void read_signature(PoolIndex index, bool is_text);
  SlotType of_descriptor(std::string_view descriptor);
  uint32_t number_of(Name class_name);
  uint32_t& bucket_for(Name class_name);

  const ClassFile& file_;
  Report& report_;
  std::vector<Entry> entries_;        // By pool index.
  std::vector<SlotType> parameters_;  // Starts with a dummy, so that 0 means "not read yet".
  std::vector<Name> names_;
  std::vector<uint32_t> buckets_;  // Open addressing; an element number, or 0.
  SlotType this_class_;
  SlotType super_class_;
};

}  // namespace ijen
