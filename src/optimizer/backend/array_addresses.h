// Makes the address of an array a value of its own, where an access needs it.
//
// A reference has to be scaled to give an address, and so has an index, but an instruction can scale only one register.
// So the array's address is computed first, and later accesses in the block share it. That is sound as long as the
// array cannot move, which is until the next node that may collect.
//
// No instruction can scale a wide reference. With those, every access to an object takes its address in the same way.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// The index of an access to an element, if it is a constant that can be added to the access's offset.
std::optional<int32_t> small_index_of(const Node& access);

// Afterwards an access with Addressing::Element has a small index, or its elements are bytes. With wide references,
// an access has the Address of its object as its first input, whatever its addressing.
void share_array_addresses(Graph& graph);

}  // namespace ijen::ir
