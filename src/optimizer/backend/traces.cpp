#include "optimizer/backend/traces.h"

#include <queue>
#include <tuple>

namespace ijen::ir {
namespace {

// A trace runs on into a merge if it brings this share of the runs. Otherwise the merge waits for its other
// predecessors, which would have to jump back to it.
constexpr double kShareToLeadMerge = 0.7;

class TraceBuilder {
 public:
  TraceBuilder(const Graph& graph, const Layout& layout)
      : graph_(graph), layout_(layout), is_placed_(graph.blocks.size()), awaited_(graph.blocks.size()) {
    for (const Block* block : graph.blocks) {
      for (const Block* predecessor : block->predecessors)
        awaited_[block->id] += waits_for(*block, *predecessor) ? 1 : 0;
    }
  }

  std::vector<const Block*> run() {
    offer(*graph_.blocks[0]);
    while (!starts_.empty()) {
      const Block* block = graph_.blocks[-std::get<2>(starts_.top())];
      starts_.pop();
      for (; block != nullptr && !is_placed_[block->id]; block = next_in_trace(*block)) place(*block);
    }
    return std::move(order_);
  }

 private:
  int rarity_of(const Block& block) const { return layout_.rarity[block.id]; }

  bool waits_for(const Block& block, const Block& predecessor) const {
    return predecessor.id < block.id && rarity_of(predecessor) <= rarity_of(block);
  }

  void offer(const Block& block) { starts_.emplace(-rarity_of(block), block.frequency, -static_cast<int>(block.id)); }

  void place(const Block& block) {
    is_placed_[block.id] = true;
    order_.push_back(&block);
    for (const Block* successor : block.successors) {
      if (!waits_for(*successor, block)) continue;
      --awaited_[successor->id];
      if (awaited_[successor->id] == 0) offer(*successor);
    }
  }

  const Block* next_in_trace(const Block& block) const {
    const Block* likeliest = nullptr;
    for (const Block* successor : block.successors) {
      if (rarity_of(*successor) != rarity_of(block)) continue;
      if (likeliest == nullptr || successor->frequency > likeliest->frequency) likeliest = successor;
    }
    if (likeliest == nullptr) return nullptr;
    const bool leads = block.frequency >= kShareToLeadMerge * likeliest->frequency;
    return awaited_[likeliest->id] == 0 || leads ? likeliest : nullptr;
  }

  const Graph& graph_;
  const Layout& layout_;
  std::vector<bool> is_placed_;
  std::vector<int> awaited_;  // By block: how many predecessors that it waits for are not placed yet.
  // The blocks that wait for none. The least rare comes first, then the most frequent, and then the earliest.
  std::priority_queue<std::tuple<int, double, int>> starts_;
  std::vector<const Block*> order_;
};

}  // namespace

std::vector<const Block*> order_in_traces(const Graph& graph, const Layout& layout) {
  return TraceBuilder(graph, layout).run();
}

}  // namespace ijen::ir
