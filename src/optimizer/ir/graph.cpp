#include "optimizer/ir/graph.h"

#include <algorithm>
#include <bit>

namespace ijen::ir {

Block* Graph::new_block(double frequency) {
  Block& block = all_blocks_.emplace_back();
  block.id = all_blocks_.size() - 1;
  block.frequency = frequency;
  blocks.push_back(&block);
  return &block;
}

void Graph::add_goto(Block& from, Block& to) {
  from.append(make(Op::Goto, Type::Void));
  add_edge(from, to);
}

void Graph::add_goto_in_place_of(Block& from, Block& to, const Block& earlier) {
  from.append(make(Op::Goto, Type::Void));
  from.successors.push_back(&to);
  to.predecessors[to.index_of_predecessor(&earlier)] = &from;
}

void Graph::reopen(Block& block) {
  block.nodes.pop_back();
  block.successors.clear();
}

Node* Graph::make(Op op, Type type, std::span<Node* const> inputs) {
  auto* node = new (memory_.allocate(sizeof(Node), alignof(Node))) Node;
  node->op = op;
  node->type = type;
  node->id = node_count_++;
  node->origin = origin;
  node->inputs = copy<Node*>(inputs);
  if (effect_of(op) == Effect::Writes) node->alias = alias::kAnything;
  return node;
}

Node* Graph::make_test(Op op, Type type, Test test, std::initializer_list<Node*> inputs) {
  Node* node = make(op, type, inputs);
  node->test = test;
  return node;
}

Node* Graph::make_narrow(Node* value, BasicType type) {
  Node* node = make(Op::Narrow, Type::Int, {value});
  node->memory_type = type;
  return node;
}

Node* Graph::make_phi_like(const Node& value, std::span<Node* const> inputs) {
  Node* phi = make(Op::Phi, value.type, inputs);
  phi->lane_type = value.lane_type;
  phi->lanes = value.lanes;
  return phi;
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

Node* Graph::floating_constant(Type type, double number) {
  if (type == Type::Float) return constant(type, std::bit_cast<int32_t>(static_cast<float>(number)));
  return constant(type, std::bit_cast<int64_t>(number));
}

double floating_value(const Node* constant) {
  if (constant->type == Type::Float) return std::bit_cast<float>(static_cast<int32_t>(constant->value));
  return std::bit_cast<double>(constant->value);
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
  const uint32_t mark = new_visit();
  auto resolve = [](Node*& value) {
    if (value->replacement == nullptr) return;
    const Origin replaced = value->origin;
    value = resolved(value);
    if (!value->origin.is_known()) value->origin = replaced;
  };
  auto resolve_state = [&](FrameState* state, std::span<Node*> virtual_states) {
    for_each_unvisited_value(state, mark, resolve);
    for (Node* virtual_state : virtual_states) virtual_state->for_each_operand(resolve);
  };
  for (Block* block : blocks) {
    auto has_left = [block](const Node* node) { return node->replacement != nullptr || node->block != block; };
    std::erase_if(block->phis, has_left);
    std::erase_if(block->nodes, has_left);
    resolve_state(block->loop_entry_state, block->loop_entry_virtual_states);
    block->for_each_node([&](Node* node) {
      node->for_each_operand(resolve);
      resolve_state(node->state, node->virtual_states);
    });
  }
}

}  // namespace ijen::ir
