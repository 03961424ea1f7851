// Makes array accesses cheaper, once nothing else will look at them.
//
// An index that is a constant away from one that has been used, and so is not negative, becomes an offset from that. In
// a loop where no object can move, an array's address is found once.
#include <algorithm>
#include <map>

#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr int64_t kFarthestIndex = 1 << 20;

bool is_element_access(const Node* node) {
  return (node->is(Op::Load) || node->is(Op::Store)) && node->addressing == Addressing::Element;
}

void share_indexes(const Graph& graph) {
  struct Used {
    Node* index;
    int64_t constant;
    const Block* block;
  };
  std::map<std::pair<uint32_t, uint32_t>, Used> used;
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (!is_element_access(node) || (*node)[1]->is(Op::Constant)) continue;
      const IndexForm form = IndexForm::of((*node)[1]);
      const Used own{(*node)[1], form.constant, block};
      Used& earlier =
          used.try_emplace(std::minmax(form.first->id, form.second != nullptr ? form.second->id : UINT32_MAX), own)
              .first->second;
      if (!earlier.block->dominates(block) || earlier.block->loop != block->loop ||
          std::abs(form.constant - earlier.constant) > kFarthestIndex)
        earlier = own;
      node->inputs[1] = earlier.index;
      node->value += (form.constant - earlier.constant) * static_cast<int64_t>(size_in_bytes(node->memory_type));
    }
  }
}

void fold_tested_mask(Node& test, std::span<const uint32_t> uses) {
  const Node* masked = test[0];
  if (test.test.relation > Relation::Ne || !test[1]->is_constant(0) || !masked->is(Op::And) || uses[masked->id] != 1)
    return;
  if (!(*masked)[1]->is(Op::Constant) || (*masked)[1]->value <= 0 || (*masked)[1]->value == UINT8_MAX ||
      (*masked)[1]->value > INT32_MAX)
    return;
  test.value = (*masked)[1]->value;
  test.inputs[0] = (*masked)[0];
}

// Java has no unsigned bytes, so programs load signed ones and mask them.
void fold_masks(Graph& graph) {
  const std::vector<uint32_t> uses = count_uses(graph);
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->is(Op::Guard) || node->is(Op::Branch)) fold_tested_mask(*node, uses);
      if (!node->is(Op::And) || !(*node)[1]->is_constant(UINT8_MAX)) continue;
      Node* load = (*node)[0];
      if (!load->is(Op::Load) || load->memory_type != BasicType::Byte || uses[load->id] != 1) continue;
      load->memory_type = BasicType::Boolean;
      node->replacement = load;
    }
  }
  graph.settle();
}

void fold_raw_offsets(const Graph& graph) {
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->addressing != Addressing::Raw) continue;
      const Node* offset = (*node)[1];
      if (!offset->is(Op::Add) || !(*offset)[1]->is(Op::Constant) || (*offset)[1]->value < 0 ||
          (*offset)[1]->value > kFarthestIndex)
        continue;
      node->value = (*offset)[1]->value;
      node->inputs[1] = (*offset)[0];
    }
  }
}

void hoist_addresses(Graph& graph, const Loop& loop) {
  for (const Block* block : loop.blocks) {
    if (std::any_of(block->nodes.begin(), block->nodes.end(), [](const Node* node) { return node->may_collect(); }))
      return;
  }
  std::unordered_map<const Node*, Node*> addresses;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes) {
      if (!is_element_access(node) || !loop.is_invariant((*node)[0])) continue;
      Node*& address = addresses[(*node)[0]];
      if (address == nullptr)
        loop.preheader().insert_before_last(address = graph.make(Op::Address, Type::Long, {(*node)[0]}));
      node->inputs[0] = address;
      node->addressing = Addressing::Pointer;
    }
  }
}

}  // namespace

void lower_addresses(Graph& graph) {
  fold_masks(graph);
  fold_raw_offsets(graph);
  share_indexes(graph);
  for (const Loop& loop : graph.loops) {
    if (loop.is_innermost) hoist_addresses(graph, loop);
  }
}

}  // namespace ijen::ir
