// The kinds of value that a field, an array element or a result can have.
#pragma once

#include <cstdint>

namespace ijen {

// Boolean to Long have the codes of the newarray instruction.
enum class BasicType : uint8_t { Boolean = 4, Char, Float, Double, Byte, Short, Int, Long, Reference, Void };

inline constexpr BasicType kPrimitiveTypes[] = {BasicType::Boolean, BasicType::Char, BasicType::Float,
                                                BasicType::Double,  BasicType::Byte, BasicType::Short,
                                                BasicType::Int,     BasicType::Long};

constexpr bool is_primitive(BasicType type) { return type != BasicType::Reference && type != BasicType::Void; }
constexpr bool is_wide(BasicType type) { return type == BasicType::Long || type == BasicType::Double; }
constexpr bool is_floating(BasicType type) { return type == BasicType::Float || type == BasicType::Double; }

// How many local variables or operand stack entries a value takes.
constexpr int slot_count(BasicType type) {
  if (type == BasicType::Void) return 0;
  return is_wide(type) ? 2 : 1;
}

// The size in a field or an array, as a power of two.
constexpr int size_shift(BasicType type) { return type == BasicType::Reference ? 2 : static_cast<int>(type) & 3; }
constexpr int size_in_bytes(BasicType type) { return 1 << size_shift(type); }

// From the first letter of a descriptor.
constexpr BasicType basic_type_of(char letter) {
  switch (letter) {
    case 'Z': return BasicType::Boolean;
    case 'C': return BasicType::Char;
    case 'F': return BasicType::Float;
    case 'D': return BasicType::Double;
    case 'B': return BasicType::Byte;
    case 'S': return BasicType::Short;
    case 'I': return BasicType::Int;
    case 'J': return BasicType::Long;
    case 'V': return BasicType::Void;
    default: return BasicType::Reference;
  }
}

constexpr char descriptor_letter(BasicType type) { return "ZCFDBSIJLV"[static_cast<int>(type) - 4]; }

// The keyword, such as "int". A reference is "object".
constexpr const char* type_keyword(BasicType type) {
  constexpr const char* kKeywords[] = {"boolean", "char", "float", "double", "byte",
                                       "short",   "int",  "long",  "object", "void"};
  return kKeywords[static_cast<int>(type) - 4];
}

}  // namespace ijen
