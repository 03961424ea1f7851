// Gives a small counted loop a main loop (main_loop.h) whose body is a few iterations. That saves their tests and
// polls, and lets one iteration reuse what the last has loaded.
//
// Sound because the copies run in their old order, and the main loop runs only while all of their tests would pass.
#include <algorithm>
#include <bit>

#include "optimizer/passes/main_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostUnrolledNodes = 100, kMostIterationsAtOnce = 4;
constexpr double kFewestIterationsToUnroll = 20;

// Neighbouring copies share one locked instruction for these, which costs as much as twenty others.
bool has_fence_to_share(const Block* block) {
  return std::ranges::any_of(block->nodes, [](const Node* node) {
    return node->is(Op::Lock) || (node->is(Op::Store) && node->order == MemoryOrder::SequentiallyConsistent);
  });
}

}  // namespace

bool unroll_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<MainLoopCandidate> candidate = MainLoopCandidate::of(loop, kFewestIterationsToUnroll);
    if (!candidate || has_other_exits(loop, candidate->counted)) continue;
    const size_t wanted = (std::ranges::any_of(loop.blocks, has_fence_to_share) ? 2 : 1) * kMostIterationsAtOnce;
    const size_t most_copies = std::min(kMostUnrolledNodes / loop.node_count(), wanted);
    const auto copies = static_cast<int>(std::bit_floor(most_copies));
    if (copies < 2) continue;

    MainLoop main(graph, *candidate);
    main.begin_stage(copies);
    main.begin_body();
    for (int i = 0; i < copies; ++i) main.copy_iteration();
    main.end_body();
    main.end_stage();
    main.finish();
    changed = true;
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace ijen::ir
