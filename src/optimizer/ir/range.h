// The least and the greatest value that an integer can have, as far as the few nodes before it show.
#pragma once

#include <algorithm>

#include "optimizer/ir/node.h"

namespace ijen::ir {

struct Range {
  int64_t least;
  int64_t most;

  bool lies_within(Range outer) const { return least >= outer.least && most <= outer.most; }
};

inline Range hull_of(Range a, Range b) { return {std::min(a.least, b.least), std::max(a.most, b.most)}; }

// What a load of that type can give.
Range range_of(BasicType type);
// All that an Int or a Long can be.
inline Range range_of(Type type) { return range_of(type == Type::Long ? BasicType::Long : BasicType::Int); }
// Of an Int or a Long. It looks through `depth` levels of inputs.
Range range_of(const Node* node, int depth = 3);

inline bool may_be_negative(const Node* node) { return range_of(node).least < 0; }

}  // namespace ijen::ir
