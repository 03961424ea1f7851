// Gives a small counted loop a main loop (main_loop.h) whose body is two or four iterations. That saves their tests and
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

}  // namespace

bool unroll_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<MainLoopCandidate> candidate = MainLoopCandidate::of(loop, kFewestIterationsToUnroll);
    if (!candidate || has_other_exits(loop, candidate->counted)) continue;
    const size_t most_copies = std::min(kMostUnrolledNodes / loop.node_count(), kMostIterationsAtOnce);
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
