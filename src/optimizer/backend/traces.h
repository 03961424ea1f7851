// The order in which blocks are written.
//
// A jump that is taken costs more than one that is not, so each block is followed by its likeliest successor where it
// can be. Such a run of blocks is a *trace*. The next trace starts at the most frequent block that is left, which keeps
// a loop together and puts the rare blocks last.
#pragma once

#include <vector>

#include "optimizer/backend/layout.h"

namespace ijen::ir {

std::vector<const Block*> order_in_traces(const Graph& graph, const Layout& layout);

}  // namespace ijen::ir
