// What the portable half of Poly1305 shares with the processor's folder.
#pragma once

#include <cstdint>

namespace ijen::leaves {

using Bits128 = unsigned __int128;

inline constexpr int kPolyBlock = 16;

// `top` counts in units of 2^128, and is at most 8.
struct PolySum {
  Bits128 low;
  uint64_t top;
};

// Adds as many of the first blocks as vectors do quicker, which may be none, and gives their number.
int32_t add_poly_blocks_widely(PolySum& sum, Bits128 key, const uint8_t* at, int32_t count);

}  // namespace ijen::leaves
