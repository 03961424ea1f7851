#include "optimizer/ir/graph.h"

#include <algorithm>

namespace ijen::ir {

size_t Block::index_of_predecessor(const Block* predecessor) const {
  return std::find(predecessors.begin(), predecessors.end(), predecessor) - predecessors.begin();
}

void Block::append(Node* node) {
  node->block = this;
  (node->is(Op::Phi) ? phis : nodes).push_back(node);
}

void Block::insert_before_last(Node* node) {
  node->block = this;
  nodes.insert(nodes.end() - 1, node);
}

void Block::remove_predecessor(const Block* predecessor) {
  const auto index = static_cast<ptrdiff_t>(index_of_predecessor(predecessor));
  predecessors.erase(predecessors.begin() + index);
  for (Node* phi : phis) {
    std::copy(phi->inputs.begin() + index + 1, phi->inputs.end(), phi->inputs.begin() + index);
    phi->inputs = phi->inputs.first(predecessors.size());
  }
}

void add_edge(Block& from, Block& to) {
  from.successors.push_back(&to);
  to.predecessors.push_back(&from);
}

Block* Graph::new_block(double frequency) {
  Block* block = blocks.emplace_back(&all_blocks_.emplace_back());
  block->id = all_blocks_.size() - 1;
  block->frequency = frequency;
  return block;
}

Node* Graph::make(Op op, Type type, std::span<Node* const> inputs) {
  auto* node = new (memory_.allocate(sizeof(Node), alignof(Node))) Node;
  node->op = op;
  node->type = type;
  node->id = node_count_++;
  node->inputs = copy<Node*>(inputs);
  if (effect_of(op) == Effect::Writes) node->alias = alias::kAnything;
  return node;
}

Node* Graph::clone(const Node& node) {
  Node* other = copy<Node>({&node, 1}).data();
  other->id = node_count_++;
  other->inputs = copy<Node*>(node.inputs);
  other->block = nullptr;
  return other;
}

Node* Graph::constant(Type type, int64_t bits) {
  if (!is_wide(type)) bits = static_cast<int32_t>(bits);
  Node*& node = constants_[static_cast<int>(type)][bits];
  if (node == nullptr) {
    node = make(Op::Constant, type);
    node->value = bits;
  }
  return node;
}

Node* Graph::class_constant(Class& klass) {
  Node*& node = class_constants_[&klass];
  if (node == nullptr) {
    node = make(Op::Constant, Type::Int);
    node->value = Meta<Class>(&klass).bits();
    node->is_class = true;
  }
  return node;
}

FrameState* Graph::new_state(const FrameState& state) { return copy<FrameState>({&state, 1}).data(); }

void Graph::settle() {
  const uint32_t visit = new_visit();
  auto settle_state = [&](FrameState* state) {
    for (; state != nullptr && state->visited != visit; state = state->caller) {
      state->visited = visit;
      for (Node*& value : state->values) {
        if (value != nullptr) value = resolved(value);
      }
    }
  };
  auto settle_snapshots = [](std::span<Node*> snapshots) {
    for (const Node* snapshot : snapshots) {
      for (Node*& field : snapshot->inputs) field = resolved(field);
    }
  };
  for (Block* block : blocks) {
    settle_state(block->loop_entry_state);
    settle_snapshots(block->loop_entry_snapshots);
    for (std::vector<Node*>* list : {&block->phis, &block->nodes}) {
      std::erase_if(*list, [&](const Node* node) { return node->replacement != nullptr || node->block != block; });
      for (Node* node : *list) {
        node->for_each_operand([](Node*& operand) { operand = resolved(operand); });
        settle_snapshots(node->snapshots);
        settle_state(node->state);
      }
    }
  }
}

std::vector<uint32_t> count_uses(const Graph& graph) {
  std::vector<uint32_t> uses(graph.node_count());
  for (const Block* block : graph.blocks) {
    for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
      for (const Node* node : *list) {
        for (const Node* input : node->inputs) ++uses[input->id];
        node->for_each_state_value([&](const Node* value) { ++uses[value->id]; });
      }
    }
    for (const FrameState* state = block->loop_entry_state; state != nullptr; state = state->caller) {
      for (const Node* value : state->values) {
        if (value != nullptr) ++uses[value->id];
      }
    }
    for (const Node* snapshot : block->loop_entry_snapshots) {
      for (const Node* value : snapshot->inputs) ++uses[value->id];
    }
  }
  return uses;
}

}  // namespace ijen::ir
