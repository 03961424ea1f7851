// Reading the JDK's descriptions of foreign calls: a MethodType of primitives, and a VMStorage for each of its
// parameters and results. Nothing here reaches a safepoint.
#pragma once

#include <optional>
#include <vector>

#include "machine/c_stubs.h"
#include "object/object.h"

namespace ijen {

// A null VMStorage has no place.
using CPlaces = std::vector<std::optional<CPlace>>;
CPlaces places_of_storages(Ref<ObjectArray> storages);

// The method type's first parameter is in `first_slot`.
CSignature foreign_signature(CStubKind kind, Ref<> method_type, int first_slot, const CPlaces& arguments,
                             const CPlaces& results);
// A stub for a call through a NativeEntryPoint.
constexpr CStubKind kind_of_downcall(bool needs_transition) {
  return needs_transition ? CStubKind::Downcall : CStubKind::CriticalDowncall;
}

// JDK 17's entry point keeps each VMStorage as a number of the VM's choosing.
int64_t encode_storage(int32_t type, int32_t index);
// Gives such an entry point its stub. Null if the code cache is full.
const void* link_incubating_entry_point(Value entry_point);

}  // namespace ijen
