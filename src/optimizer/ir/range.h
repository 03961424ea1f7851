// The least and the greatest value that an integer can have, as far as the few nodes before it show.
#pragma once

#include "optimizer/ir/node.h"

namespace ijen::ir {

struct Range {
  int64_t least;
  int64_t most;

  bool lies_within(Range outer) const { return least >= outer.least && most <= outer.most; }
};

// What a load of that type can give.
Range range_of(BasicType type);
// Of an Int or a Long. It looks through `depth` levels of inputs.
Range range_of(const Node* node, int depth = 3);

inline bool may_be_negative(const Node* node) { return range_of(node).least < 0; }

}  // namespace ijen::ir
