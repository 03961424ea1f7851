// Finds the objects that do not *escape*: the compiled code only reads, writes and locks them, so nothing else can know
// that they exist.
//
// Passing an object to a call, returning it, comparing it, storing it or merging it in a phi is an escape. Being in a
// frame state is not, since deoptimization can make the object then.
#pragma once

#include <optional>
#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

struct LocalObject {
  Node* allocation;                       // A New, a short NewArray or a Box.
  std::vector<VirtualField> fields = {};  // Those that the code uses.

  // The place in `fields` of the one at that offset, or their count if there is none.
  size_t field_number(int32_t offset) const;
};

// In the graph's order.
std::vector<LocalObject> find_local_objects(const Graph& graph);

// Where a load or a store of a new object falls within it. Nothing if that is not known, or is no field or element.
std::optional<int32_t> offset_within_object(const Node& access);

}  // namespace ijen::ir
