// The passes. Each is a file that opens with what it does and why that is sound, and pipeline.cpp has their order.
//
// Each takes an analyzed graph and leaves one. None calls another: one that leaves work for others gives whether it has
// changed anything, and the pipeline then cleans up after it.
#pragma once

#include "optimizer/ir/graph.h"

namespace ijen::ir {

void remove_dead_code(Graph& graph);
void tidy_blocks(Graph& graph);
void thread_jumps(Graph& graph);
void number_values(Graph& graph);
bool duplicate_merges(Graph& graph);
void coarsen_locks(Graph& graph);
void remove_checkpoints(Graph& graph);
void remove_needless_publications(Graph& graph);
bool make_selects(Graph& graph);
void find_rising_counters(Graph& graph);
void hoist_invariants(Graph& graph);
void rewrite_exit_tests(Graph& graph);
bool peel_loop(Graph& graph);
bool peel_for_objects(Graph& graph);
bool unroll_short_loops(Graph& graph);
bool unswitch_loop(Graph& graph);
void forget_proofs(Graph& graph);
bool remove_range_checks(Graph& graph);
bool remove_empty_loops(Graph& graph);
bool lower_vector_boxes(Graph& graph);
bool vectorize_loops(Graph& graph);
bool unroll_loops(Graph& graph);
void remove_polls(Graph& graph);
void lower_addresses(Graph& graph);
void make_null_checks_implicit(Graph& graph);

}  // namespace ijen::ir
