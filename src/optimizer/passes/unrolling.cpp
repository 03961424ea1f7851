// Unrolls small counted loops, which saves their tests and polls and lets a round reuse what the last one loaded.
#include "optimizer/passes/main_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr size_t kMostUnrolledNodes = 100;
constexpr int kMostRoundsAtOnce = 4;
constexpr double kFewestRoundsToUnroll = 20;

}  // namespace

void unroll_loops(Graph& graph) {
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<CountedLoop> counted = MainLoop::count_of(loop, kFewestRoundsToUnroll);
    if (!counted) continue;
    size_t size = 0;
    for (const Block* block : loop.blocks) size += block->nodes.size();
    const auto rounds =
        static_cast<int>(std::bit_floor(std::min<size_t>(kMostUnrolledNodes / size, kMostRoundsAtOnce)));
    if (rounds < 2) continue;
    MainLoop main(graph, loop, *counted, rounds);
    main.begin_body();
    for (int round = 0; round < rounds; ++round) main.copy_round();
    main.end_body();
    main.finish();
    changed = true;
  }
  if (!changed) return;
  graph.analyze();
  number_values(graph);
}

}  // namespace ijen::ir
