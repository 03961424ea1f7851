// What a node does, and the type of the value that it gives. ops.def lists the operations.
#pragma once

#include <cstdint>

#include "classfile/basic_type.h"

namespace ijen::ir {

enum class Op : uint8_t {
#define IR_OP(id, effect) id,
#include "optimizer/ir/ops.def"
#undef IR_OP
};

// What an operation depends on and changes, which decides what a pass may do with it.
enum class Effect : uint8_t {
  Floats,  // It belongs to no block, and is at hand everywhere.
  Pure,    // It is a function of its inputs, so it may be moved, shared or removed.
  Reads,   // It also depends on its place or on memory. It may be removed if nothing uses it.
  Writes,  // It may change memory.
  Pinned,  // It stays where it is, even if nothing uses it.
  Ends,    // It is the last node of its block.
};

inline constexpr Effect kEffects[] = {
#define IR_OP(id, effect) Effect::effect,
#include "optimizer/ir/ops.def"
#undef IR_OP
};

constexpr Effect effect_of(Op op) { return kEffects[static_cast<int>(op)]; }

constexpr bool is_shift(Op op) { return op == Op::Shl || op == Op::Shr || op == Op::Ushr; }

// For integers, these operations are also associative.
constexpr bool is_commutative(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Min ||
         op == Op::Max;
}

// A pointer into metaspace is an Int.
enum class Type : uint8_t { Void, Int, Long, Float, Double, Ref, Proof, Vector };

// Vectors count as floating, since they are kept in the same registers.
constexpr bool is_floating(Type type) { return type == Type::Float || type == Type::Double || type == Type::Vector; }
constexpr bool is_integer(Type type) { return type == Type::Int || type == Type::Long; }
constexpr bool is_wide(Type type) { return type == Type::Long || type == Type::Double; }
constexpr int bits_in(Type type) { return is_wide(type) ? 64 : 32; }

constexpr Type type_of(BasicType type) {
  switch (type) {
    case BasicType::Long: return Type::Long;
    case BasicType::Float: return Type::Float;
    case BasicType::Double: return Type::Double;
    case BasicType::Reference: return Type::Ref;
    case BasicType::Void: return Type::Void;
    default: return Type::Int;
  }
}

// Whether storing an int as this type and loading it again amounts to a Narrow. A boolean is masked before its store.
constexpr bool truncates_int(BasicType type) {
  return type == BasicType::Byte || type == BasicType::Char || type == BasicType::Short;
}

}  // namespace ijen::ir
