#include "optimizer/backend/layout.h"

#include <algorithm>

namespace ijen::ir {
namespace {

constexpr double kUnlikely = 0.03;

void split_critical_edges(Graph& graph) {
  for (size_t i = 0, count = graph.blocks.size(); i < count; ++i) {
    Block& from = *graph.blocks[i];
    if (from.successors.size() < 2) continue;
    for (Block*& to : from.successors) {
      if (to->predecessors.size() < 2 && to->phis.empty()) continue;
      Block* edge = graph.new_block(std::min(from.frequency, to->frequency) / 2);
      edge->append(graph.make(Op::Goto, Type::Void));
      edge->predecessors = {&from};
      edge->successors = {to};
      to->predecessors[to->index_of_predecessor(&from)] = edge;
      to = edge;
    }
  }
  graph.analyze();
}

bool is_unlikely(const Block& from, const Block& to) {
  if (from.successors.size() == 1) return false;
  // Leaving a loop is no surprise, however many rounds it has run.
  const Block* start = &from;
  while (start->loop != nullptr && !start->loop->contains(&to)) start = &start->loop->preheader();
  return to.frequency * static_cast<double>(from.successors.size()) < 2 * kUnlikely * start->frequency;
}

}  // namespace

Layout::Layout(Graph& graph) {
  split_critical_edges(graph);
  rarity.resize(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    int least = block->id == 0 ? 0 : INT_MAX;
    for (const Block* from : block->predecessors) {
      if (from->id < block->id) least = std::min(least, rarity[from->id] + (is_unlikely(*from, *block) ? 1 : 0));
    }
    rarity[block->id] = least;
  }
  order = graph.blocks;
  std::stable_sort(order.begin(), order.end(),
                   [&](const Block* a, const Block* b) { return rarity[a->id] < rarity[b->id]; });
}

}  // namespace ijen::ir
