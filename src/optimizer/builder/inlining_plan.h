// Inlining by benefit, for code that is compiled again because it is hot.
//
// A trial builds the graph with all that might be worth inlining. That shows what each callee really costs in its
// place, and what it saves there: the call, the tests that its arguments decide, the calls whose targets become known,
// and the objects that need not escape. The plan is the part of that tree which saves the most within a budget.
#pragma once

#include "optimizer/profile/call_context.h"

namespace ijen {

// Before a trial.
void forget_trial(CallContext& root);

// Sets `is_chosen` throughout the tree. A plan for profiling is wider, since its counts may show further benefits.
void plan_inlining(CallContext& root, bool is_for_profiling);

// Whether the planned code would spend much of its time in virtual calls that profiling has not looked at yet.
bool needs_more_profiling(CallContext& root);

}  // namespace ijen
