#include "optimizer/ir/uses.h"

#include <numeric>

namespace ijen::ir {

std::vector<uint32_t> count_uses(const Graph& graph) {
  std::vector<uint32_t> counts(graph.node_count());
  for_each_use(graph, [&](const Node* value, const Use& /*use*/) { ++counts[value->id]; });
  return counts;
}

UseIndex::UseIndex(const Graph& graph) : starts_(graph.node_count() + 1) {
  for_each_use(graph, [&](const Node* value, const Use& /*use*/) {
    if (value->block != nullptr) ++starts_[value->id + 1];
  });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  uses_.resize(starts_.back());
  std::vector<uint32_t> next = starts_;
  for_each_use(graph, [&](const Node* value, const Use& use) {
    if (value->block != nullptr) uses_[next[value->id]++] = use;
  });
}

std::span<const Use> UseIndex::of(const Node* value) const {
  if (value->id + 1 >= starts_.size()) return {};
  return std::span(uses_).subspan(starts_[value->id], starts_[value->id + 1] - starts_[value->id]);
}

}  // namespace ijen::ir
