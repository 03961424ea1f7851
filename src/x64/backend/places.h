// Where the back end can keep a value.
#pragma once

#include <array>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// The general registers by their numbers, then the floating ones, then the frame's slots.
using Place = int;
inline constexpr Place kNowhere = -1, kFirstFloating = 16, kRegisterCount = 32;

// rax, xmm0 and xmm1 are for the instruction in hand; rsp, rbp and r15 have their jobs.
inline constexpr uint32_t kGeneralRegisters = 0x7fce, kFloatingRegisters = 0xfffc0000;

constexpr uint32_t bit_of(Place reg) { return uint32_t{1} << reg; }
constexpr uint32_t registers_for(Type type) { return is_floating(type) ? kFloatingRegisters : kGeneralRegisters; }
constexpr bool is_register(Place place) { return place < kRegisterCount; }
// `words` below the frame's base.
constexpr Place slot_place(int words) { return kRegisterCount + words; }
constexpr int words_below_base(Place slot) { return slot - kRegisterCount; }

// A live value is in one register at most. If it is in none, it is in its slot.
struct RegisterState {
  std::array<Node*, kRegisterCount> holders = {};
  uint32_t saved = 0;  // Those whose value is in its slot as well.

  Place register_of(const Node* value) const {
    for (Place reg = 0; reg < kRegisterCount; ++reg) {
      if (holders[reg] == value) return reg;
    }
    return kNowhere;
  }
};

struct Move {
  Place to;
  Place from;  // Nowhere for a constant.
  Node* value;
};

}  // namespace ijen::ir
