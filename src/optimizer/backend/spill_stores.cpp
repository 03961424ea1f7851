#include "optimizer/backend/spill_stores.h"

#include <algorithm>

#include "base/backward.h"

namespace ijen::mir {
namespace {

// Each store also takes room in the code, so one is better than many that together run as often.
constexpr double kCostOfRoom = 0.01;
// Of two places that seem to run equally often, the later one cannot run more.
constexpr double kTolerance = 1.001;

}  // namespace

SpillStores::SpillStores(const Function& function, std::vector<Spill> spills)
    : ranges_(function.values.size()), choices_(function.graph.blocks.size()) {
  number_dominator_tree(function.graph);
  std::ranges::sort(spills, {}, &Spill::value);
  for (auto first = spills.begin(); first != spills.end();) {
    const ValueId value = first->value;
    const auto last = std::find_if(first, spills.end(), [&](const Spill& spill) { return spill.value != value; });
    ranges_[value].first = stores_.size();
    place_stores(*function.values[value].block, {first, last});
    ranges_[value].count = stores_.size() - ranges_[value].first;
    first = last;
  }
}

void SpillStores::number_dominator_tree(const ir::Graph& graph) {
  dominated_.assign(graph.blocks.size(), {0, 1});
  const auto below_entry = std::span(graph.blocks).subspan(1);
  for (const ir::Block* block : backward(below_entry)) {
    // Until the next loop, `first` counts from the dominator's.
    dominated_[block->id].first = dominated_[block->dominator->id].count;
    dominated_[block->dominator->id].count += dominated_[block->id].count;
  }
  for (const ir::Block* block : below_entry) dominated_[block->id].first += dominated_[block->dominator->id].first;
}

// It works on the part of the dominator tree between the definition and the spills. The value is in a register at the
// start of each of those blocks, or it would have been spilled before.
void SpillStores::place_stores(const ir::Block& definition, std::span<const Spill> spills) {
  visited_.assign(1, &definition);
  choices_[definition.id].is_visited = true;
  for (const Spill& spill : spills) {
    choices_[spill.block->id].must_store = true;
    for (const ir::Block* block = spill.block; !choices_[block->id].is_visited; block = block->dominator) {
      choices_[block->id].is_visited = true;
      visited_.push_back(block);
    }
  }
  std::ranges::sort(visited_, {}, &ir::Block::id);

  for (const ir::Block* block : backward(visited_)) {
    Choice& choice = choices_[block->id];
    const double cost_here = block->frequency + kCostOfRoom * definition.frequency;
    choice.stores = choice.must_store || cost_here * kTolerance < choice.cost_below;
    if (block != &definition)
      choices_[block->dominator->id].cost_below += choice.stores ? cost_here : choice.cost_below;
  }
  for (const ir::Block* block : visited_) {
    Choice& choice = choices_[block->id];
    const bool is_served_above = block != &definition && choices_[block->dominator->id].is_served;
    if (choice.stores && !is_served_above) stores_.push_back(block);
    choice.is_served = choice.stores || is_served_above;
  }
  for (const ir::Block* block : visited_) choices_[block->id] = {};
}

std::span<const ir::Block* const> SpillStores::stores_of(ValueId value) const {
  return std::span(stores_).subspan(ranges_[value].first, ranges_[value].count);
}

bool SpillStores::is_stored_in(const ir::Block& block, ValueId value) const {
  return std::ranges::any_of(stores_of(value), [&](const ir::Block* store) { return store == &block; });
}

bool SpillStores::is_stored_by(const ir::Block& block, ValueId value) const {
  return std::ranges::any_of(stores_of(value), [&](const ir::Block* store) {
    return dominated_[block.id].first - dominated_[store->id].first < dominated_[store->id].count;
  });
}

}  // namespace ijen::mir
