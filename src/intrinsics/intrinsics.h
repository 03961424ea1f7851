// Which methods have an intrinsic in this run. table.def has the model, and is where to start reading.
#pragma once

#include "intrinsics/leaf.h"
#include "object/known.h"

namespace ijen {

// The method's row in table.def. None if it has no row, or must run its bytecode.
KnownMethod intrinsic_of(const Method& method);

// Whether nothing may take the place of a method that has a row: its code is not what the VM knows, an agent has
// changed it, a debugger watches it, or -XX:DisableIntrinsic names it.
bool must_run_its_bytecode(const Method& method);

// The two that the collector cannot do without; see debugging/vital_methods.h.
bool is_vital_intrinsic(const Method& method);

// Whether its entry is a stub or a leaf, in every tier.
bool has_intrinsic(const Method& method);
// No leaf, unless that entry is one.
Leaf leaf_intrinsic_of(const Method& method);
// At the method's first call: makes that entry, or gives null. What it declines goes to the method's compiled code, or
// to `ordinary_entry` if it has none.
const void* intrinsic_entry(Method& method, const void* ordinary_entry);

// The boot image's methods come with their entries chosen.
void forget_disabled_intrinsics();

}  // namespace ijen
