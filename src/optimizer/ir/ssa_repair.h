// Repairs SSA form after a region has been copied, which has given each of its values a second definition.
//
// A use further on finds its value by going backward and making phis where ways meet, as in Braun and others'
// construction of SSA form. Some of those phis may merge a value only with itself, and `dead-code` removes them.
#pragma once

#include <span>

#include "optimizer/ir/cloner.h"

namespace ijen::ir {

// `joins` are the new blocks in which the exits of the region and of the copy meet. The older blocks must still have
// the dominators that they had before the copying. `first` is the region's first block.
void repair_ssa(Graph& graph, const Cloner& cloner, const Block& first, std::span<Block* const> joins);

}  // namespace ijen::ir
