// How the integers that a loop computes follow its induction variables.
#pragma once

#include <optional>

#include "optimizer/passes/counted_loop.h"

namespace ijen::ir {

// How a value changes from each iteration to the next, as long as nothing wraps. It always changes in one direction.
enum class Trend : uint8_t { Flat, Rising, Falling, Unknown };

// Nothing unless the value is an integer that follows the loop's induction variables in that way.
std::optional<Trend> trend_of(const Loop& loop, const CountedLoop& counted, const Node* value);

// The constant by which the value changes in each iteration, as long as nothing wraps. Nothing if there is none.
std::optional<int64_t> stride_of(const Loop& loop, const Node* value);

}  // namespace ijen::ir
