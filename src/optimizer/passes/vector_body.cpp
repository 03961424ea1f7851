#include "optimizer/passes/vector_body.h"

#include <algorithm>

namespace ijen::ir {
namespace {

Relation without_sign(Relation relation) {
  switch (relation) {
    case Relation::Lt: return Relation::Below;
    case Relation::Le: return Relation::NotAbove;
    case Relation::Gt: return Relation::Above;
    case Relation::Ge: return Relation::NotBelow;
    default: return relation;
  }
}

}  // namespace

BasicType lanes_to_hold(Range range, BasicType least) {
  for (const BasicType type : {BasicType::Byte, BasicType::Short, BasicType::Int}) {
    if (size_in_bytes(type) >= size_in_bytes(least) && range.lies_within(range_of(type))) return type;
  }
  return BasicType::Long;
}

// Gives a stand-in.
Node* VectorBody::fail(BasicType type) {
  builder_.fail();
  return builder_.constant(shape(type), 0);
}

void VectorBody::write_effects() {
  for (const Block* block : loop_.blocks) {
    for (Node* node : block->nodes) {
      if (builder_.has_failed()) return;
      if (node == plan_.counted.test) continue;
      if (node->is_load_or_store()) {
        write_access(*node);
      } else if (node->is(Op::Guard)) {
        write_exit(*node, node->test);
      } else if (node->is(Op::Branch) && loop_.is_left_from(*block)) {
        write_exit(*node, loop_.contains(block->successors[0]) ? node->test : !node->test);
      }
    }
  }
}

void VectorBody::write_access(Node& node) {
  const StridedAccess& access = plan_.access_of(node);
  const LaneShape own = shape(lane_type_for(node.memory_type));
  Node* copy = graph_.clone(node);
  std::vector<Node*> inputs{node[0], recompute(graph_, loop_, node[1], setting_.values, setting_.add_scalar)};
  if (access.stride == 0) {
    copy->inputs[1] = inputs[1];
    loaded_[&node] = builder_.broadcast(own, setting_.add_scalar(copy));
    return;
  }
  // The lowest lane is that of the first iteration, or of the last.
  copy->value += access.stride * (setting_.iterations_before + (plan_.descends ? own.lanes - 1 : 0));
  Node* mask = setting_.active;
  if (access.is_conditional) mask = combine_masks(Op::And, mask, mask_of(*node.block));
  if (mask != nullptr) inputs.push_back(builder_.convert(mask, own.integers().type));
  if (access.is_conditional) {
    // The first iteration's index may be out of bounds, and even negative.
    if (node.is_element_access()) {
      Node* index = setting_.add_scalar(graph_.make(Op::Convert, Type::Long, {inputs[1]}));
      inputs[1] = setting_.add_scalar(graph_.make(Op::Mul, Type::Long, {index, graph_.long_constant(access.size())}));
      copy->addressing = Addressing::Raw;
    }
  }
  if (node.is(Op::Store)) inputs.push_back(lanes_of(node.inputs.back(), own.type));
  copy->inputs = graph_.copy<Node*>(inputs);
  if (node.state != nullptr && setting_.resume != nullptr) copy->deoptimize_like(*setting_.resume);
  loaded_[&node] = builder_.access(copy, own);
}

void VectorBody::write_exit(const Node& test, Test to_go_on) {
  Node* leaving = comparison(test, !to_go_on);
  Node* bits = builder_.mask_bits(combine_masks(Op::And, mask_of(*test.block), leaving));
  if (!builder_.has_failed()) setting_.leave_if_any(bits);
}

// The mask of the lanes in which the node's first two inputs pass the test.
Node* VectorBody::comparison(const Node& node, Test test) {
  Node* a = node[0];
  Node* b = node[1];
  if (a->type == Type::Ref || is_subtyping(test.relation)) return fail(BasicType::Byte);
  BasicType type = lane_type_for(a->type);
  if (is_integer(a->type)) {
    // Extending with the sign keeps the unsigned order too.
    const Range range = hull_of(range_of(a), range_of(b));
    type = lanes_to_hold(range);
    const BasicType if_unsigned = lanes_to_hold({0, range.most / 2});
    if (range.least >= 0 && if_unsigned != type) {
      type = if_unsigned;
      test = without_sign(test.relation);
    }
  }
  Node* left = lanes_of(a, type);
  return builder_.compare(test, left, lanes_of(b, type));
}

// Null stands for all lanes, and only And is given that.
Node* VectorBody::combine_masks(Op op, Node* a, Node* b) {
  return a != nullptr ? builder_.binary(op, builder_.convert(a, b->lane_type), b) : b;
}

// The lanes whose iterations run the block, or null for all. No lane has taken an exit.
Node* VectorBody::mask_of(const Block& block) {
  if (loop_.always_runs(block)) return nullptr;
  if (const auto found = masks_.find(&block); found != masks_.end()) return found->second;
  const Block& first = *block.predecessors[0];
  Node* mask = mask_of(first);
  const Node& branch = first.last();
  if (branch.is(Op::Branch) && !loop_.is_left_from(first))
    mask = combine_masks(Op::And, mask, comparison(branch, first.successors[0] == &block ? branch.test : !branch.test));
  for (const Block* other : std::span(block.predecessors).subspan(1))
    mask = combine_masks(Op::Or, mask, mask_of(*other));
  masks_[&block] = mask;
  return mask;
}

std::optional<VectorBody::Choice> VectorBody::as_choice(Node& node) {
  if (node.is(Op::Select)) return Choice{&node, node[2], node[3]};
  if (!node.is(Op::Phi) || node.inputs.size() != 2 || node.block->is_loop_header()) return std::nullopt;
  const Block& top = *node.block->dominator;
  if (!top.last().is(Op::Branch)) return std::nullopt;
  auto is_on_side = [&](size_t way, size_t side) {
    return top.successors[side]->dominates(node.block->predecessors[way]);
  };
  if (is_on_side(0, 0) && is_on_side(1, 1)) return Choice{&top.last(), node[0], node[1]};
  if (is_on_side(1, 0) && is_on_side(0, 1)) return Choice{&top.last(), node[1], node[0]};
  return std::nullopt;
}

// For a Select, or a phi that is not the header's.
Node* VectorBody::choose(Node& node, FunctionRef<Node*(Node*)> lanes_of_input) {
  if (const std::optional<Choice> choice = as_choice(node)) {
    Node* mask = comparison(*choice->test, choice->test->test);
    Node* if_so = lanes_of_input(choice->if_so);
    return builder_.blend(mask, if_so, lanes_of_input(choice->if_not));
  }
  Node* chosen = lanes_of_input(node[0]);
  for (size_t i = 1; i < node.inputs.size(); ++i) {
    Node* mask = mask_of(*node.block->predecessors[i]);
    chosen = builder_.blend(mask, lanes_of_input(node[i]), chosen);
  }
  return chosen;
}

}  // namespace ijen::ir
