#include "optimizer/backend/liveness.h"

#include <algorithm>

namespace ijen::ir {
namespace {

// A use after the loop is further off than any within it.
constexpr uint32_t kLoopExitDistance = 100'000;

// Frames that have the mark are skipped: going backward through a block, their values are alive already.
template <class Visit>
void for_each_new_state_value(const Node& node, uint32_t mark, Visit visit) {
  auto visit_if_value = [&](Node* held) {
    if (is_value(held)) visit(held);
  };
  for_each_unvisited_value(node.state, mark, visit_if_value);
  for (const Node* virtual_state : node.virtual_states) std::ranges::for_each(virtual_state->inputs, visit_if_value);
}

// A set of live values that also counts how many need each kind of register.
class LiveValues {
 public:
  explicit LiveValues(size_t capacity) : set_(capacity) {}

  bool has(const Node* value) const { return set_.has(value); }
  void add(const Node* value) {
    set_.add(value);
    ++counts_[bank_of(value)];
  }
  void remove(const Node* value) {
    set_.remove(value);
    --counts_[bank_of(value)];
  }
  void raise(std::span<int, 2> pressure) const {
    for (const int bank : {0, 1}) pressure[bank] = std::max(pressure[bank], counts_[bank]);
  }

 private:
  static int bank_of(const Node* value) { return is_floating(value->type) ? 1 : 0; }

  ValueSet set_;
  int counts_[2] = {};
};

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
    block->for_each_node([this](Node* node) {
      if (!is_value(node)) return;
      node->id = values_.size();
      values_.push_back(node);
    });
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
    // A phi's input is used by the jump at the end of its predecessor.
    block->for_each_outgoing_value([&](const Node* input) {
      if (is_value(input)) uses_[input->id].push_back(position - 1);
    });
    for (const Loop* loop = block->loop; loop != nullptr; loop = loop->parent) {
      if (layout_.is_usual_in(*loop, *block)) loop_ends_[loop->header->id] = position;
    }
  }
}

ValueSet Liveness::live_out_of(const Block& block) const {
  ValueSet live(values_.size());
  for (const Block* successor : block.successors) live.add_all(of(*successor).live_in);
  block.for_each_outgoing_value([&](const Node* input) {
    if (is_value(input)) live.add(input);
  });
  return live;
}

// In SSA form one pass is enough: what is alive at a loop's header is alive throughout the loop.
void Liveness::find_live_sets() {
  for (BlockFacts& facts : blocks_) facts.live_in = ValueSet(values_.size());
  for (ptrdiff_t i = std::ssize(graph_.blocks) - 1; i >= 0; --i) {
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

void Liveness::widen_hull(const Node* value, uint32_t place) {
  Hull& hull = hulls_[value->id];
  hull = {std::min(hull.first, place), std::max(hull.last, place)};
}

// It goes backward through the block, so a value dies at the first use that it meets.
void Liveness::find_deaths(const Block& block, std::span<const uint32_t> starts) {
  auto last_place_in = [&](const Block& some) { return starts[some.id + 1] - 1; };
  BlockFacts& facts = blocks_[block.id];
  LiveValues live(values_.size());
  live_out_of(block).for_each_id([&](size_t id) {
    live.add(values_[id]);
    widen_hull(values_[id], last_place_in(block));
  });
  const uint32_t mark = graph_.new_visit();
  for (ptrdiff_t i = std::ssize(block.nodes) - 1; i >= 0; --i) {
    Node* node = block.nodes[i];
    const uint32_t place = starts[block.id] + i;
    const auto first_death = static_cast<uint32_t>(deaths_.size());
    auto note_use = [&](Node* value, bool is_in_state) {
      if (live.has(value)) return;
      live.add(value);
      widen_hull(value, place);
      deaths_.push_back({value, is_in_state});
    };
    if (is_value(node)) note_use(node, false);  // Even a result that nothing uses takes a register here.
    live.raise(facts.pressure);
    if (is_value(node)) {
      live.remove(node);
      widen_hull(node, place);
    }
    for_each_new_state_value(*node, mark, [&](Node* value) { note_use(value, true); });
    for (Node* input : node->inputs) {
      if (is_value(input)) note_use(input, false);
    }
    death_runs_[facts.position + i] = {first_death, static_cast<uint32_t>(deaths_.size()) - first_death};
  }
  live.raise(facts.pressure);
  // A phi is written at the end of each predecessor.
  for (const Node* phi : block.phis) {
    widen_hull(phi, starts[block.id]);
    // One that nothing uses has no node to die at, so it holds its register or its slot for the whole block.
    if (!live.has(phi)) widen_hull(phi, last_place_in(block));
    for (const Block* from : block.predecessors) widen_hull(phi, last_place_in(*from));
  }
}

uint32_t Liveness::distance_to_use(const Node* value, const Block& block, uint32_t position) const {
  const std::vector<uint32_t>& uses = uses_[value->id];
  auto first_from = [&](uint32_t start) {
    const auto found = std::lower_bound(uses.begin(), uses.end(), start);
    return found == uses.end() ? kNever : *found;
  };
  const uint32_t next = first_from(position);
  uint32_t for_exits = 0;
  // It looks outward, for the first loop in which the value is used again.
  for (const Loop* loop = block.loop; loop != nullptr; loop = loop->parent) {
    const uint32_t start = of(*loop->header).position;
    const uint32_t end = loop_ends_[loop->header->id];
    const bool is_used_in_this_iteration = next < end;
    // A loop's rare blocks lie after its end. A use there counts as near if it is nearer than a whole iteration.
    const bool is_used_soon_on_rare_path = position >= end && next - position < end - start;
    if (is_used_in_this_iteration || is_used_soon_on_rare_path) break;
    const bool is_used_in_next_iteration = loop->is_invariant(value) && first_from(start) < end;
    if (is_used_in_next_iteration) {
      const uint32_t to_end = end - std::min(position, end);
      return for_exits + to_end + (first_from(start) - start);
    }
    for_exits += kLoopExitDistance;
  }
  return next == kNever ? kNever : for_exits + next - position;
}

}  // namespace ijen::ir
