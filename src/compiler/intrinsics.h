// Methods of the JDK that run as a few instructions or as plain C++, with no frame, in every tier.
#pragma once

#include "object/class.h"

namespace ijen {

// Null for any other method. An intrinsic leaves every case that throws or collects to the method's compiled code, or
// to `ordinary_entry` if it has none.
const void* intrinsic_entry(Method& method, const void* ordinary_entry);

// A function that takes the method's argument slots, at most eight, and reaches no safepoint.
struct LeafIntrinsic {
  // What a function that `may_decline` returns for the ordinary entry to take over. By then it has changed nothing,
  // or only what that will write again with the same values.
  static constexpr uint64_t kDeclined = uint64_t{1} << 62;

  const char* holder;
  const char* name;
  const char* descriptor;
  const void* function;
  bool may_decline;
  bool only_reads = false;  // Then optimized code keeps what it knows of the heap across the call.
  uint8_t needs = 0;        // Of the processor: see leaves/leaf.h.
};

const LeafIntrinsic* leaf_intrinsic_of(const Method& method);  // Or null.
// Apart from the accessors of Unsafe.
bool has_intrinsic(const Method& method);

}  // namespace ijen
