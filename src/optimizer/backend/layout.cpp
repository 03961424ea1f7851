#include "optimizer/backend/layout.h"

#include <algorithm>

namespace ijen::ir {
namespace {

// One side of a branch is unlikely if it has less than this share of the runs.
constexpr double kUnlikely = 0.03;
// The frequencies are rough, so an edge is never taken to be unlikely just by their difference.
constexpr double kLeastShareOfEdge = 0.1;

// The profile counts blocks, so an edge gets the runs that the other successors of its source leave over.
double frequency_of_edge(const Block& from, const Block& to) {
  const double most = std::min(from.frequency, to.frequency);
  double left_over = from.frequency;
  int sharers = 0;
  for (const Block* successor : from.successors) {
    if (successor != &to && successor->predecessors.size() == 1) {
      left_over -= successor->frequency;
    } else {
      ++sharers;
    }
  }
  return std::clamp(left_over / sharers, kLeastShareOfEdge * most, most);
}

void split_critical_edges(Graph& graph) {
  const size_t old_count = graph.blocks.size();
  for (size_t i = 0; i < old_count; ++i) {
    Block& from = *graph.blocks[i];
    if (from.successors.size() < 2) continue;
    for (Block*& to : from.successors) {
      if (to->predecessors.size() < 2 && to->phis.empty()) continue;
      Block* edge = graph.new_block(frequency_of_edge(from, *to));
      edge->predecessors = {&from};
      graph.add_goto_in_place_of(*edge, *to, from);
      to = edge;
    }
  }
  graph.analyze();
}

bool is_unlikely(const Block& from, const Block& to) {
  if (from.successors.size() == 1) return false;
  // Leaving a loop is no surprise, however many iterations it has run, so an exit is measured by the loop's entry.
  const Block* start = &from;
  while (start->loop != nullptr && !start->loop->contains(&to)) start = &start->loop->preheader();
  // For a switch, the share is smaller in proportion to its successors.
  const double unlikely_share = kUnlikely * 2 / static_cast<double>(from.successors.size());
  return to.frequency < unlikely_share * start->frequency;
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
