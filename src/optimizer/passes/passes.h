// The passes. Each takes an analyzed graph and leaves one.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

void remove_dead_code(Graph& graph);
void tidy_blocks(Graph& graph);
void thread_jumps(Graph& graph);
void number_values(Graph& graph);
void sink_allocations(Graph& graph);
void replace_scalars(Graph& graph);
void remove_checkpoints(Graph& graph);
void remove_needless_publications(Graph& graph);
void find_rising_counters(Graph& graph);
void make_selects(Graph& graph);
void hoist_invariants(Graph& graph);
void unswitch_loops(Graph& graph);
void forget_proofs(Graph& graph);
void remove_range_checks(Graph& graph);
void vectorize_loops(Graph& graph);
void unroll_loops(Graph& graph);
void remove_polls(Graph& graph);
void lower_addresses(Graph& graph);
void make_null_checks_implicit(Graph& graph);

// Runs them all. -XX:DisablePasses, PrintIR, VerifyIR and TimePasses apply here. Gives why the method must stay in
// baseline code, or null.
const char* optimize(Graph& graph);

// Whether a guard for that reason may be placed before the loop.
bool may_guard_before(const Loop& loop, DeoptReason reason);
void guard_before(Graph& graph, const Loop& loop, Test test, Node* a, Node* b, DeoptReason reason);

}  // namespace ijen::ir
