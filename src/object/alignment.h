// The alignment of objects, which decides how large the heap can be.
//
// A reference is an object's address divided by the alignment, in 32 bits. With the usual 8 bytes it reaches 32 GiB,
// and the processor multiplies it again as part of an access. A larger heap has *wide* references: objects are aligned
// to 16, 32 or 64 bytes, and generated code spends one more instruction on the way to a field.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace ijen {

inline constexpr size_t kLeastObjectAlignment = 8, kMostObjectAlignment = 64;

// Every thread reads it all the time, so it shares its cache line with nothing that is written.
struct alignas(64) ObjectAlignment {
  size_t bytes = kLeastObjectAlignment;
  int shift = std::countr_zero(kLeastObjectAlignment);
};
inline constinit ObjectAlignment chosen_alignment;

// Before there is any object, class or code. It takes a power of two between the limits above.
inline void choose_object_alignment(size_t bytes) { chosen_alignment = {bytes, std::countr_zero(bytes)}; }

inline size_t object_alignment() { return chosen_alignment.bytes; }
inline int ref_shift() { return chosen_alignment.shift; }
inline bool has_wide_references() { return object_alignment() != kLeastObjectAlignment; }

// The first address that no reference reaches.
constexpr uintptr_t reach_of_references(size_t alignment) { return alignment << 32; }

}  // namespace ijen
