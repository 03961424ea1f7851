#include "optimizer/backend/node_facts.h"

#include <algorithm>

#include "base/backward.h"
#include "object/barrier.h"
#include "optimizer/ir/uses.h"

namespace ijen::ir {
namespace {

// A load that waits for longer keeps its address in registers for longer.
constexpr uint32_t kLongestWait = 16;

const Node* object_of(const Node& access) {
  if (!access.inputs.empty() && access[0]->is(Op::Address)) return access[0]->input(0);
  return access.inputs.empty() ? nullptr : access[0];
}

// Whether the user reads only the 32 bits of an Int or a Ref, or passes it to code that must not expect more.
bool ignores_upper_half(const Node& user, size_t input) {
  if (user.lanes != 0) return false;
  switch (user.op) {
    case Op::Call:
    case Op::Return:
    case Op::Add:
    case Op::Sub:
    case Op::Mul: return true;
    case Op::Guard:
    case Op::Branch: return !is_subtyping(user.test.relation);
    case Op::Store: return input == user.inputs.size() - 1;
    default: return false;
  }
}

// Whether other threads might come to have the object through that node.
bool lets_escape(const Node& user, const Node* object) {
  if (user.is(Op::Address) || user.is(Op::Guard) || user.is(Op::Branch) || user.is(Op::Publish)) return false;
  const size_t first = user.is_load_or_store() ? user.address().size() : 0;
  return std::ranges::count(user.inputs.subspan(first), object) != 0;
}

}  // namespace

std::optional<size_t> constant_size_of(const Node& allocation) {
  const Class& klass = *allocation.known.klass;
  if (!allocation.is(Op::NewArray)) return klass.instance_size;
  if (!allocation.makes_array_of_at_most(INT32_MAX)) return std::nullopt;
  return Array::size_for(klass.element_type, static_cast<int32_t>(allocation[0]->value));
}

NodeFacts::NodeFacts(const Graph& graph) : uses_(count_uses(graph)), facts_(graph.node_count()) {
  for (const Block* block : graph.blocks) {
    count_nodes(*block);
    block->for_each_node([this](const Node* node) { note_inputs(*node); });
  }
  find_fresh_objects(graph);
  for (const Block* block : graph.blocks) find_shared_fences(*block);
}

void NodeFacts::count_nodes(const Block& block) {
  Facts counts;
  for (const Node* node : block.nodes) {
    Facts& facts = facts_[node->id];
    facts.position = counts.position++;
    facts.impure_before = counts.impure_before;
    facts.writes_before = counts.writes_before;
    if (!node->is_pure()) ++counts.impure_before;
    const bool keeps_memory = node->is_pure() || node->is(Op::Guard) || node->is(Op::Load);
    if (!keeps_memory || node->clobbers_memory()) ++counts.writes_before;
  }
}

void NodeFacts::note_inputs(const Node& user) {
  for (size_t i = 0; i < user.inputs.size(); ++i) {
    if (!ignores_upper_half(user, i)) facts_[user[i]->id].needs_zeros_above = true;
  }
}

// Each allocation may collect, so only the latest one can be fresh.
void NodeFacts::find_fresh_objects(const Graph& graph) {
  struct Fresh {
    const Node* object = nullptr;
    bool has_escaped = false;
  };
  std::vector<Fresh> fresh_after(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    Fresh fresh = block->predecessors.empty() ? Fresh() : fresh_after[block->predecessors[0]->id];
    for (const Block* predecessor : block->predecessors) {
      if (fresh_after[predecessor->id].object != fresh.object) fresh.object = nullptr;
      fresh.has_escaped |= fresh_after[predecessor->id].has_escaped;
    }
    block->for_each_node([&](const Node* node) {
      if (node->may_collect()) fresh = {};
      if (node->is_allocation() && constant_size_of(*node).value_or(SIZE_MAX) <= barrier::kLargestFreshObject)
        fresh.object = node;
      if (fresh.object == nullptr) return;
      fresh.has_escaped |= lets_escape(*node, fresh.object);
      if (!node->is(Op::Store) || object_of(*node) != fresh.object) return;
      facts_[node->id].is_to_fresh_object = true;
      facts_[node->id].needs_no_fence = !fresh.has_escaped;
    });
    fresh_after[block->id] = fresh;
  }
}

// Nothing between the two may read what other threads write, or leave the code.
void NodeFacts::find_shared_fences(const Block& block) {
  bool is_fence_ahead = false;
  for (const Node* node : backward(block.nodes)) {
    bool& needs_no_fence = facts_[node->id].needs_no_fence;
    needs_no_fence |= is_fence_ahead && node->is(Op::Store);
    const bool is_fenced = node->order == MemoryOrder::SequentiallyConsistent && node->is(Op::Store) && !needs_no_fence;
    const bool reads_constant = node->is(Op::Load) && node->alias == alias::kImmutable && !node->clobbers_memory();
    if (node->is_atomic_update() || is_fenced) {
      is_fence_ahead = true;
    } else if (!node->is_pure() && !node->is(Op::Store) && !reads_constant) {
      is_fence_ahead = false;
    }
    if (node->state != nullptr) is_fence_ahead = false;
  }
}

// A load that stands for a null check must also stay ahead of the loads and guards that rely on it.
bool NodeFacts::can_wait_until(const Node& load, const Node& later) const {
  const Facts& first = facts_[load.id];
  const Facts& second = facts_[later.id];
  if (load.clobbers_memory() || second.position - first.position > kLongestWait) return false;
  if (load.state != nullptr) return second.impure_before == first.impure_before + 1;
  return second.writes_before == first.writes_before;
}

}  // namespace ijen::ir
