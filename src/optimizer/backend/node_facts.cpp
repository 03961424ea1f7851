#include "optimizer/backend/node_facts.h"

#include <algorithm>

#include "object/barrier.h"
#include "optimizer/ir/uses.h"

namespace ijen::ir {
namespace {

// A load that waits for longer keeps its address in registers for longer.
constexpr uint32_t kLongestWait = 16;

const Node* object_of(const Node& access) {
  if (access.addressing == Addressing::Pointer && access[0]->is(Op::Address)) return access[0]->input(0);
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
  std::vector<const Node*> fresh_after(graph.blocks.size());
  for (const Block* block : graph.blocks) {
    const Node* fresh = block->predecessors.empty() ? nullptr : fresh_after[block->predecessors[0]->id];
    for (const Block* predecessor : block->predecessors) {
      if (fresh_after[predecessor->id] != fresh) fresh = nullptr;
    }
    for (const Node* node : block->nodes) {
      if (node->may_collect()) fresh = nullptr;
      if (node->is_allocation() && constant_size_of(*node).value_or(SIZE_MAX) <= barrier::kLargestFreshObject)
        fresh = node;
      if (fresh != nullptr && node->is(Op::Store)) facts_[node->id].is_to_fresh_object = object_of(*node) == fresh;
    }
    fresh_after[block->id] = fresh;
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
