#include "optimizer/backend/liveness.h"

#include <algorithm>

namespace ijen::ir {
namespace {

// A use after the loop is further off than any within it.
constexpr uint32_t kLoopExitDistance = 100'000;

// Frames that `visit` has marked are skipped: going backward through a block, their values are alive already.
template <class Visit>
void for_each_new_state_value(const Node& node, uint32_t mark, Visit visit) {
  for (FrameState* frame = node.state; frame != nullptr && std::exchange(frame->visited, mark) != mark;
       frame = frame->caller) {
    for (Node* value : frame->values) {
      if (value != nullptr && is_value(value)) visit(value);
    }
  }
  for (const Node* virtual_state : node.virtual_states) {
    for (Node* field : virtual_state->inputs) {
      if (is_value(field)) visit(field);
    }
  }
}

}  // namespace

Liveness::Liveness(Graph& graph, const Layout& layout)
    : graph_(graph), layout_(layout), blocks_(graph.blocks.size()), loop_ends_(graph.blocks.size()) {
  number_values();
  find_uses();
  find_live_sets();
  std::vector<uint32_t> starts{0};
  for (const Block* block : graph.blocks) starts.push_back(starts.back() + block->nodes.size());
  hulls_.assign(values_.size(), {kNever, 0});
  death_runs_.resize(starts.back());
  for (const Block* block : graph.blocks) find_deaths(*block, starts);
}

void Liveness::number_values() {
  for (const Block* block : graph_.blocks) {
    for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
      for (Node* node : *list) {
        if (!is_value(node)) continue;
        node->id = values_.size();
        values_.push_back(node);
      }
    }
  }
}

void Liveness::find_uses() {
  uses_.resize(values_.size());
  uint32_t position = 0;
  for (const Block* block : layout_.order) {
    blocks_[block->id].position = position;
    for (const Node* node : block->nodes) {
      for (const Node* input : node->inputs) {
        if (is_value(input)) uses_[input->id].push_back(position);
      }
      ++position;
    }
    for (const Block* successor : block->successors) {
      for (const Node* phi : successor->phis) {
        const Node* input = (*phi)[successor->index_of_predecessor(block)];
        if (is_value(input)) uses_[input->id].push_back(position - 1);
      }
    }
    for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
      if (layout_.is_usual_in(*loop, *block)) loop_ends_[loop->header->id] = position;
    }
  }
}

ValueSet Liveness::live_out_of(const Block& block) const {
  ValueSet live(values_.size());
  for (const Block* successor : block.successors) {
    live.add_all(of(*successor).live_in);
    for (const Node* phi : successor->phis) {
      const Node* input = (*phi)[successor->index_of_predecessor(&block)];
      if (is_value(input)) live.add(input);
    }
  }
  return live;
}

// In SSA form one pass is enough: what is alive at a loop's header is alive throughout the loop.
void Liveness::find_live_sets() {
  for (BlockFacts& facts : blocks_) facts.live_in = ValueSet(values_.size());
  for (size_t i = graph_.blocks.size(); i-- > 0;) {
    const Block& block = *graph_.blocks[i];
    ValueSet live = live_out_of(block);
    const uint32_t mark = graph_.new_visit();
    for (auto node = block.nodes.rbegin(); node != block.nodes.rend(); ++node) {
      if (is_value(*node)) live.remove(*node);
      for_each_new_state_value(**node, mark, [&](const Node* value) { live.add(value); });
      for (const Node* input : (*node)->inputs) {
        if (is_value(input)) live.add(input);
      }
    }
    for (const Node* phi : block.phis) live.remove(phi);
    if (block.is_loop_header()) {
      for (const Block* inner : block.loop->blocks) blocks_[inner->id].live_in.add_all(live);
    }
    blocks_[i].live_in = std::move(live);
  }
}

void Liveness::find_deaths(const Block& block, std::span<const uint32_t> starts) {
  auto cover = [&](const Node* value, uint32_t place) {
    Hull& hull = hulls_[value->id];
    hull = {std::min(hull.first, place), std::max(hull.last, place)};
  };
  BlockFacts& facts = blocks_[block.id];
  ValueSet live = live_out_of(block);
  int alive[2] = {};
  live.for_each_id([&](size_t id) {
    cover(values_[id], starts[block.id + 1] - 1);
    ++alive[is_floating(values_[id]->type) ? 1 : 0];
  });

  const uint32_t mark = graph_.new_visit();
  for (size_t i = block.nodes.size(); i-- > 0;) {
    Node* node = block.nodes[i];
    const uint32_t place = starts[block.id] + i;
    const size_t first_death = deaths_.size();
    auto use = [&](Node* value, bool is_in_state) {
      if (live.has(value)) return;
      live.add(value);
      cover(value, place);
      ++alive[is_floating(value->type) ? 1 : 0];
      deaths_.push_back({value, is_in_state});
    };
    if (is_value(node)) use(node, false);
    for (const int bank : {0, 1}) facts.pressure[bank] = std::max(facts.pressure[bank], alive[bank]);
    if (is_value(node)) {
      live.remove(node);
      cover(node, place);
      --alive[is_floating(node->type) ? 1 : 0];
    }
    for_each_new_state_value(*node, mark, [&](Node* value) { use(value, true); });
    for (Node* input : node->inputs) {
      if (is_value(input)) use(input, false);
    }
    death_runs_[facts.position + i] = {first_death, deaths_.size() - first_death};
  }
  for (const int bank : {0, 1}) facts.pressure[bank] = std::max(facts.pressure[bank], alive[bank]);

  // A phi is written at the end of each predecessor.
  for (const Node* phi : block.phis) {
    cover(phi, starts[block.id]);
    for (const Block* from : block.predecessors) cover(phi, starts[from->id + 1] - 1);
  }
}

uint32_t Liveness::distance_to_use(const Node* value, const Block& block, uint32_t position) const {
  const std::vector<uint32_t>& uses = uses_[value->id];
  auto first_from = [&](uint32_t start) {
    const auto found = std::lower_bound(uses.begin(), uses.end(), start);
    return found == uses.end() ? kNever : *found;
  };
  const uint32_t next = first_from(position);
  uint32_t exits = 0;
  for (const Loop* loop = block.loop; loop != nullptr; loop = loop->parent, exits += kLoopExitDistance) {
    const uint32_t start = of(*loop->header).position;
    const uint32_t end = loop_ends_[loop->header->id];
    if (next < end) break;
    if (position >= end && next - position < end - start) break;  // On a rare path, and soon.
    if (loop->is_invariant(value) && first_from(start) < end)
      return exits + (end - std::min(position, end)) + (first_from(start) - start);
  }
  return next == kNever ? kNever : exits + next - position;
}

}  // namespace ijen::ir
