#include "optimizer/escape/candidates.h"

#include <algorithm>
#include <map>

#include "optimizer/escape/allocations.h"

namespace ijen::ir {
namespace {

// Most objects escape in such a way, and finding those first spares the analysis.
bool surely_lets_escape(const Node& user, size_t input) {
  if (user.is(Op::Call)) return !user.fills_trace;
  if (user.is(Op::Store) && input != 0) return !may_become_virtual(*user[0]) && !may_carry(*user[0]);
  return user.is(Op::Return) || user.is(Op::Throw) || user.is(Op::Copy);
}

// An object that escapes in a loop is made before that.
double frequency_of_first_run(const Block& use, const Block& definition) {
  double frequency = use.frequency;
  for (const Loop* loop = use.loop; loop != nullptr && !loop->contains(&definition); loop = loop->parent)
    frequency = std::min(frequency, loop->preheader().frequency);
  return frequency;
}

}  // namespace

Candidates::Candidates(Graph& graph) : tries_again_(graph.is_thorough), is_candidate_(graph.node_count()) {
  find_allocations(graph);
  if (allocations_.empty()) return;
  find_carriers(graph);
  find_liveness(graph);
}

void Candidates::give_up(const Node& allocation) {
  is_candidate_[allocation.id] = false;
  const auto found = std::ranges::find(allocations_, &allocation);
  // Folding may yet make an array's indexes constant.
  (*found)->is_known_to_escape = !tries_again_ && allocation.is(Op::New);
  allocations_.erase(found);
}

void Candidates::find_allocations(const Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const Node& used = *node->input(i);
        const bool is_usual =
            is_candidate(used) && frequency_of_first_run(*block, *used.block) > kMostEscapes * used.block->frequency;
        if (is_usual && surely_lets_escape(*node, i)) is_candidate_[used.id] = false;
      }
      if (!may_become_virtual(*node) || node->is_known_to_escape) continue;
      is_candidate_[node->id] = true;
      allocations_.push_back(node);
    }
  }
  std::erase_if(allocations_, [this](const Node* allocation) { return !is_candidate(*allocation); });
}

// A loop's phi may come before the carrier that it takes, so this goes on until it finds none.
void Candidates::find_carriers(const Graph& graph) {
  is_carrier_ = is_candidate_;
  auto carries = [this](const Node* input) { return is_carrier(*input); };
  bool has_found_one = true;
  while (has_found_one) {
    has_found_one = false;
    for (const Block* block : graph.blocks) {
      block->for_each_node([&](const Node* node) {
        if (is_carrier(*node) || !may_carry(*node) || std::ranges::none_of(node->inputs, carries)) return;
        is_carrier_[node->id] = true;
        has_found_one = true;
      });
    }
    if (graph.loops.empty()) return;
  }
}

// Walks backward from each use of a carrier to its definition.
void Candidates::find_liveness(Graph& graph) {
  struct Uses {
    Node* carrier;
    std::vector<const Block*> blocks;
  };
  std::map<uint32_t, Uses> all_uses;
  for (const Block* block : graph.blocks) {
    auto note_use = [&](Node* value) {
      if (!is_carrier(*value) || value->block == block) return;
      Uses& uses = all_uses[value->id];
      uses.carrier = value;
      if (uses.blocks.empty() || uses.blocks.back() != block) uses.blocks.push_back(block);
    };
    const uint32_t visit = graph.new_visit();
    for (const Node* node : block->nodes) {
      std::ranges::for_each(node->inputs, note_use);
      for_each_unvisited_value(node->state, visit, note_use);
      for (const Node* virtual_state : node->virtual_states) std::ranges::for_each(virtual_state->inputs, note_use);
    }
    block->for_each_loop_entry_value(note_use);
    block->for_each_outgoing_value(note_use);
  }
  live_in_.resize(graph.blocks.size());
  for (auto& [id, uses] : all_uses) {
    std::vector<const Block*>& pending = uses.blocks;
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      std::vector<Node*>& live = live_in_[block->id];
      const bool is_known = !live.empty() && live.back() == uses.carrier;
      if (is_known || block == uses.carrier->block) continue;
      live.push_back(uses.carrier);
      pending.insert(pending.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }
}

}  // namespace ijen::ir
