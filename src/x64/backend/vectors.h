// What the selections of vector nodes share. Each has a form for AVX2 and one for AVX-512.
//
// A vector of fewer than 16 bytes is at the low end of its register, and the rest of that may hold anything. A mask is
// an ordinary vector. AVX-512's mask registers hold one only on its way into a single instruction.
#pragma once

#include <array>

#include "optimizer/ir/lanes.h"
#include "x64/backend/selector.h"
#include "x64/cpu.h"

namespace ijen::x64 {

using ir::LaneShape;
using ir::shape_of;

// Those that the instructions for vector nodes can name.
inline RegisterSet vector_registers() { return has_full_avx512() ? mir::kAnyRegister : kLowVectors; }

// Of things for lanes of 1, 2, 4 and 8 bytes, that for the type.
template <class T>
T for_lanes(BasicType type, const std::array<T, 4>& choices) {
  return choices[size_shift(type)];
}

// The forms in which Xbyak declares the instructions.
using OnIntegers = void (Assembler::*)(const Xmm&, const Xmm&, const Operand&);
using OnFloats = void (Assembler::*)(const Xmm&, const Operand&, const Operand&);
using OnOneVector = void (Assembler::*)(const Xmm&, const Operand&);
using ToOperand = void (Assembler::*)(const Operand&, const Xmm&);

// The same register, as an xmm, a ymm or a zmm that holds so many bytes.
inline Xmm sized(const Xmm& reg, int size) {
  if (size > 32) return Xmm(Operand::ZMM, reg.getIdx());
  return Xmm(size > 16 ? Operand::YMM : Operand::XMM, reg.getIdx());
}

// For the instructions that Xbyak declares only for a ymm or a zmm.
inline Xbyak::Ymm as_wide(const Xmm& reg) {
  return Xbyak::Ymm(reg.getIdx(), reg.getKind(), static_cast<int>(reg.getBit()));
}

// An instruction of one vector and one result.
template <class Write>
void select_from_register(Selector& s, const Node& node, RegisterSet allowed, Write write) {
  const Virtual from = s.use(node[0], allowed);
  const Virtual to = s.define(&node, allowed);
  s.emit([=](Assembler& as) { write(as, to.xmm(), from.xmm()); });
}

// A literal of `size` bytes, but at least 16.
template <class ByteAt>
Literal literal_of_bytes(Selector& s, int size, ByteAt byte_at) {
  std::array<uint8_t, 64> bytes{};
  size = std::max(size, 16);
  for (int i = 0; i < size; ++i) bytes[i] = static_cast<uint8_t>(byte_at(i));
  return s.literal(std::span(bytes).first(size));
}

// vector_arithmetic.cpp
void select_lanewise(Selector& s, const Node& node);
void select_lane_extreme(Selector& s, const Node& node);
void select_lane_product(Selector& s, const Node& node);
void select_lane_shift(Selector& s, const Node& node);
void select_lane_function(Selector& s, const Node& node);
void select_lane_multiply_add(Selector& s, const Node& node);

// vector_conversions.cpp
void select_lane_conversion(Selector& s, const Node& node);

// vector_masks.cpp
// Emits what puts the mask into a mask register, which only AVX-512 has.
ValueId select_mask_register(Selector& s, const Node& mask);
void select_lane_comparison(Selector& s, const Node& node);
void select_blend(Selector& s, const Node& node);
void select_mask_bits(Selector& s, const Node& node);
void select_mask_of_bits(Selector& s, const Node& node);

// vector_moves.cpp
void select_vector_load(Selector& s, const Node& node);
void select_vector_store(Selector& s, const Node& node);
void select_broadcast(Selector& s, const Node& node);
void select_lane_numbers(Selector& s, const Node& node);
void select_vector_reinterpretation(Selector& s, const Node& node);
void select_part(Selector& s, const Node& node);
void select_first_lane(Selector& s, const Node& node);
void select_byte_reversal(Selector& s, const Node& node);
void select_shuffle(Selector& s, const Node& node);
void select_move_by_mask(Selector& s, const Node& node);

}  // namespace ijen::x64
