// Methods of the JDK that run as a few instructions or as plain C++, with no frame, in every tier.
#pragma once

#include "object/barrier.h"
#include "object/class.h"

namespace ijen {

// Those that the collector cannot do without; see debugging/vital_methods.h.
inline bool is_vital_intrinsic(const Method& method) {
  return (method.holder->super == nullptr && method.is_constructor()) ||
         (barrier::uses_satb && method.holder->name == "java/lang/ref/Reference" && method.name() == "get");
}
// Whether nothing may take the place of its own code: it has no row in loading/replaced_methods.def, its code is not
// what the VM knows, an agent has changed it, a debugger watches it, or -XX:DisableIntrinsic names it.
bool must_run_its_bytecode(const Method& method);
// The boot image's methods come with their entries chosen.
void forget_disabled_intrinsics();

// Null for any other method. An intrinsic leaves every case that throws or collects to the method's compiled code, or
// to `ordinary_entry` if it has none.
const void* intrinsic_entry(Method& method, const void* ordinary_entry);

// A function that takes the method's argument slots, at most eight, and has no frame.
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
  bool may_pause = false;   // For a safepoint, if it has much to do: see leaves/long_work.h.
  uint8_t needs = 0;        // Of the processor: see leaves/leaf.h.
};

const LeafIntrinsic* leaf_intrinsic_of(const Method& method);  // Or null.
// Apart from the accessors of Unsafe.
bool has_intrinsic(const Method& method);

}  // namespace ijen
