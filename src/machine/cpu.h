// What the processor offers beyond the least that every one of its kind has, as far as the flags allow it.
#pragma once

#include <cstdint>

namespace ijen {

struct Cpu {
  bool has_vectors;           // Of at least 32 bytes. With them come rounding and a fused multiply-add.
  bool has_bit_instructions;  // They count the bits of a number, gather and scatter them, and convert 16-bit floats.
  uint8_t vector_size;        // In bytes: the widest that optimized code uses, or 0.
  uint8_t variant;            // Tells apart processors that get different code for any other reason.
};
Cpu cpu();

// What the JDK's Vector API calls the extensions that give it its `vector_size`.
const char* names_of_vector_features();

}  // namespace ijen
