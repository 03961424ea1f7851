// What the processor offers beyond the least that every one of its kind has, as far as the flags allow it.
#pragma once

#include <cstdint>

namespace ijen {

struct Cpu {
  bool has_vectors;           // Of 32 bytes. With them come rounding and a fused multiply-add.
  bool has_bit_instructions;  // They count the set bits of a number, and its leading and trailing zeros.
  uint8_t variant;            // Tells apart processors that get different code for any other reason.
};
Cpu cpu();

}  // namespace ijen
