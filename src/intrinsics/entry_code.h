// The machine code of intrinsics' entries. The processor's folder defines these.
#pragma once

#include "intrinsics/leaf.h"
#include "library/table.h"
#include "object/class.h"

namespace ijen {

// Each gives null if the code cache is full. See intrinsic_entry() for `ordinary_entry`.

// For a row of table.def that has a STUB.
const void* generate_intrinsic_stub(const Method& method, KnownMethod id, const void* ordinary_entry);
// What passes a call on to the leaf. That may be the leaf itself, where C takes its arguments as Java code passes them.
const void* entry_of_leaf(const Method& method, Leaf leaf, const void* ordinary_entry);

}  // namespace ijen
