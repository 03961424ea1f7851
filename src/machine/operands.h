// What the operations of the MacroAssembler work on: types, addresses, operands and conditions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "classfile/basic_type.h"
#include "machine/registers.h"
#include "object/object.h"

namespace ijen::codegen {

// A general register holds 32 or 64 bits. A narrower number is extended to 32 bits as it is loaded, with zeros if its
// type starts with U and else with its sign. Above 32 bits there are zeros, so that they can be part of an address.
enum class MachineType : uint8_t { U8, I8, U16, I16, I32, I64, F32, F64 };
using enum MachineType;

// A reference has 32 bits, and so has an address in metaspace.
inline constexpr MachineType kReference = I32;
inline constexpr MachineType kMeta = I32;
inline constexpr MachineType kPointer = I64;

constexpr bool has_64_bits(MachineType type) { return type == I64 || type == F64; }
constexpr bool is_floating(MachineType type) { return type == F32 || type == F64; }

constexpr MachineType machine_type_of(BasicType type) {
  switch (type) {
    case BasicType::Boolean: return U8;
    case BasicType::Byte: return I8;
    case BasicType::Char: return U16;
    case BasicType::Short: return I16;
    case BasicType::Long: return I64;
    case BasicType::Float: return F32;
    case BasicType::Double: return F64;
    default: return I32;
  }
}

// A register times 1, 2, 4 or 8.
struct Scaled {
  Register index;
  uint8_t scale = 1;
};

// The sum of its parts, which include at least one register. It is written as that sum: `kFrame + kScratchA * 8 + 16`.
struct Address {
  Register base = {};
  Scaled scaled = {};
  int32_t offset = 0;
};

inline Scaled operator*(Register index, size_t scale) { return {index, static_cast<uint8_t>(scale)}; }
inline Address operator+(Address address, int64_t offset) {
  return {address.base, address.scaled, static_cast<int32_t>(address.offset + offset)};
}
inline Address operator+(Address address, Scaled scaled) { return {address.base, scaled, address.offset}; }
inline Address operator+(Register base, int64_t offset) { return Address{base} + offset; }
inline Address operator+(Register base, Scaled scaled) { return Address{base} + scaled; }
inline Address operator+(Scaled scaled, int64_t offset) { return Address{.scaled = scaled} + offset; }

// Where the argument of that slot is passed, if the registers are too few.
inline Address extra_argument(int slot) {
  return kThread + offsetof(Thread, more_arguments) + frame::kSlotSize * (slot - Thread::kRegisterArguments);
}

// A value in a register, a value in memory, or a constant that fits 32 bits with its sign.
class Operand {
 public:
  Operand(Register reg) : place_(Place::Register), parts_{.base = reg} {}
  Operand(Address address) : place_(Place::Memory), parts_(address) {}
  Operand(int64_t constant) : place_(Place::Constant), parts_{.offset = static_cast<int32_t>(constant)} {}

  bool is_register() const { return place_ == Place::Register; }
  bool is_in_memory() const { return place_ == Place::Memory; }
  bool is_constant() const { return place_ == Place::Constant; }

  Register reg() const { return parts_.base; }
  Address address() const { return parts_; }
  int32_t constant() const { return parts_.offset; }

 private:
  enum class Place : uint8_t { Register, Memory, Constant };

  Place place_;
  Address parts_;
};

enum class Relation : uint8_t {
  Equal,
  NotEqual,
  // Of signed numbers. Floating-point numbers have only these four.
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  // Of unsigned numbers.
  BelowOrEqual,
  Above,
  AboveOrEqual,
  // With a constant mask on the right.
  HasAnyBitOf,
  HasNoBitOf,
};
using enum Relation;

// Written as it is spoken: `{I32, index, Less, length}`. The left is no constant, and at most one side is in memory.
// Floating-point numbers are both in registers.
struct Condition {
  MachineType type;
  Operand left;
  Relation relation;
  Operand right;
  bool holds_for_nan = false;
};

}  // namespace ijen::codegen
