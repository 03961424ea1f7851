// Methods of the JDK that run as a few instructions or as plain C++, with no frame, in every tier.
#pragma once

#include <span>

#include "object/class.h"

namespace ijen {

// Null for any other method. An intrinsic leaves every case that throws or allocates to `ordinary_entry`.
const void* intrinsic_entry(Method& method, const void* ordinary_entry);

// A function that takes the method's argument slots, at most six, and reaches no safepoint.
struct LeafIntrinsic {
  // What a function that `may_decline` returns, before it has changed anything, for the ordinary entry to take over.
  static constexpr uint64_t kDeclined = uint64_t{1} << 62;

  const char* holder;
  const char* name;
  const char* descriptor;
  const void* function;
  bool may_decline;
};

std::span<const LeafIntrinsic> leaf_intrinsics();

}  // namespace ijen
