// How much work a loop does, which decides how many iterations it may run without a poll for safepoints.
//
// Work is counted in nodes, with more for a node that takes long.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// This is about half a millisecond.
inline constexpr int64_t kMostWorkBetweenPolls = 1 << 21;

// Nothing if an iteration may take any time, as one with a call, a long copy or an inner loop may.
std::optional<int64_t> work_per_iteration(const Loop& loop);

// Whether the loop is small and hot enough for a second copy of its code to pay.
bool is_worth_copying(const Loop& loop);

// A loop's poll is the first node of its header.
inline bool has_poll(const Loop& loop) { return loop.header->nodes[0]->is(Op::Poll); }
inline void remove_poll(const Loop& loop) { loop.header->nodes.erase(loop.header->nodes.begin()); }

}  // namespace ijen::ir
