// Folds arithmetic into the accesses and tests that use it, where the processor does it for nothing.
//
// It runs late, since the other passes would not recognize such nodes. Each step says why it is sound.
#include <algorithm>
#include <map>

#include "optimizer/ir/lanes.h"
#include "optimizer/ir/uses.h"
#include "optimizer/passes/counted_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// This keeps an access's offset well within 32 bits.
constexpr int64_t kLargestFoldedConstant = 1 << 20;

// `(x & mask) == 0` becomes one test with a mask. A mask of 255 is left for fold_unsigned_byte().
void fold_tested_mask(Node& test, std::span<const uint32_t> uses) {
  const Node* masked = test[0];
  if (!is_equality(test.test.relation) || !test[1]->is_constant(0)) return;
  if (!masked->is_with_constant(Op::And) || uses[masked->id] != 1) return;
  const int64_t mask = masked->input(1)->value;
  if (mask <= 0 || mask == UINT8_MAX || mask > INT32_MAX) return;
  test.value = mask;
  test.inputs[0] = masked->input(0);
}

// Java has no unsigned bytes, so programs write `b[i] & 255`. That is just what a load of a boolean does.
void fold_unsigned_byte(Node& masked, std::span<const uint32_t> uses) {
  Node* load = masked[0];
  if (!masked[1]->is_constant(UINT8_MAX)) return;
  if (!load->is(Op::Load) || load->memory_type != BasicType::Byte || uses[load->id] != 1) return;
  load->memory_type = BasicType::Boolean;
  masked.replacement = load;
}

// A constant that is added to Unsafe's offset becomes the access's own offset. Both additions are of 64 bits.
void fold_raw_offset(Node& access) {
  const Node* sum = access[1];
  if (!sum->is_with_constant(Op::Add)) return;
  const int64_t constant = sum->input(1)->value;
  if (constant < 0 || constant > kLargestFoldedConstant) return;
  access.value += constant;
  access.inputs[1] = sum->input(0);
}

// Buffers and segments keep a floating number by way of its bits. The access can move the number itself, and then those
// need not pass through a general register.
void fold_reinterpretation(Node& node, std::span<const uint32_t> uses) {
  auto is_of_floating = [](const Node* value) {
    return value->is(Op::Reinterpret) && is_floating(value->input(0)->type);
  };
  const bool stores_all_bits = node.addressing == Addressing::Raw && node.is(Op::Store) &&
                               node.memory_type == lane_type_for(node.inputs.back()->type);
  if (stores_all_bits && is_of_floating(node.inputs.back())) {
    node.inputs.back() = node.inputs.back()->input(0);
    node.memory_type = lane_type_for(node.inputs.back()->type);
  }
  Node* load = node.is(Op::Reinterpret) ? node[0] : nullptr;
  if (load == nullptr || !load->is(Op::Load) || load->addressing != Addressing::Raw) return;
  if (uses[load->id] != 1 || load->memory_type != lane_type_for(load->type)) return;
  load->type = node.type;
  load->memory_type = lane_type_for(node.type);
  node.replacement = load;
}

// A frame state needs only the bits, wherever they are.
void skip_reinterpretations_in_state(const Node& node) {
  for_each_value(node.state, [](Node*& value) {
    if (value->is(Op::Reinterpret) && is_wide(value->type) && !value->input(0)->is(Op::Load)) value = value->input(0);
  });
}

void fold_operands(Graph& graph) {
  const std::vector<uint32_t> uses = count_uses(graph);
  for (const Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->is(Op::Guard) || node->is(Op::Branch)) fold_tested_mask(*node, uses);
      if (node->is(Op::And)) fold_unsigned_byte(*node, uses);
      if (node->addressing == Addressing::Raw) {
        fold_raw_offset(*node);
        skip_reinterpretations_in_state(*node);
      }
      if (node->lanes == 0) fold_reinterpretation(*node, uses);
    }
  }
  graph.settle();
}

// After a[i], a[i + 1] is addressed by i and a larger offset. That is sound because both indexes are in bounds, so
// neither is negative or has wrapped around.
void share_indexes(const Graph& graph) {
  struct Anchor {
    Node* index;
    int64_t constant;  // Of its IndexForm.
    const Block* block;
  };
  constexpr uint32_t kNoId = UINT32_MAX;
  std::map<std::pair<uint32_t, uint32_t>, Anchor> anchors;  // By the ids of the form's values, the smaller first.
  for (const Block* block : graph.blocks) {
    for (Node* access : block->nodes) {
      if (!access->is_element_access() || access->input(1)->is_constant()) continue;
      const IndexForm form = IndexForm::of(access->input(1));
      const uint32_t second_id = form.second != nullptr ? form.second->id : kNoId;
      const Anchor own{access->input(1), form.constant, block};
      Anchor& anchor = anchors.try_emplace(std::minmax(form.first->id, second_id), own).first->second;
      const int64_t distance = form.constant - anchor.constant;
      if (anchor.block->dominates(block) && anchor.block->loop == block->loop &&
          std::abs(distance) <= kLargestFoldedConstant) {
        access->inputs[1] = anchor.index;
        access->value += distance * size_in_bytes(access->memory_type);
      } else {
        anchor = own;
      }
    }
  }
}

bool may_collect_in(const Loop& loop) {
  return std::ranges::any_of(loop.blocks,
                             [](const Block* block) { return std::ranges::any_of(block->nodes, &Node::may_collect); });
}

// A reference has to be expanded into an address. In a loop where no object can move, that is done once for each array.
void hoist_addresses(Graph& graph, const Loop& loop) {
  std::unordered_map<const Node*, Node*> addresses;
  for (const Block* block : loop.blocks) {
    for (Node* access : block->nodes) {
      if (!access->is_element_access() || !loop.is_invariant(access->input(0))) continue;
      Node* array = access->input(0);
      Node*& address = addresses[array];
      if (address == nullptr) {
        address = graph.make(Op::Address, Type::Long, {array});
        loop.preheader().insert_before_last(address);
      }
      access->inputs[0] = address;
      access->addressing = Addressing::Pointer;
    }
  }
}

}  // namespace

void lower_addresses(Graph& graph) {
  fold_operands(graph);
  share_indexes(graph);
  for (const Loop& loop : graph.loops) {
    if (loop.is_innermost && !may_collect_in(loop)) hoist_addresses(graph, loop);
  }
}

}  // namespace ijen::ir
