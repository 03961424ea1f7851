// An object that does not escape (escape_analysis.h) is never made. Its fields become values, and its locks go.
//
//   p = new Point(); p.x = a; return p.x;     becomes     return a;
//
// Sound because no other code can see the object. The interpreter can, after a deoptimization. So the allocation
// becomes a *virtual object*, and each frame state that names it gets the values of its fields, from which the VM makes
// the object and takes its locks.
//
// An object that is stored in another escapes until that other is gone. So the pipeline repeats this pass, which
// removes nested objects from the outside in.
#include <algorithm>

#include "optimizer/passes/escape_analysis.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// It walks the blocks in order, and follows the current value of each field of each object, much as the builder follows
// the locals. The fields of all objects are numbered together.
class ScalarReplacement {
 public:
  ScalarReplacement(Graph& graph, std::span<const LocalObject> objects)
      : graph_(graph), by_id_(graph.node_count()), values_after_(graph.blocks.size()) {
    for (const LocalObject& object : objects) {
      replaced_.push_back({object, field_count_, graph.copy<VirtualField>(object.fields)});
      field_count_ += object.fields.size();
    }
    for (const Replaced& one : replaced_) by_id_[one.object.allocation->id] = &one;
  }

  void run() {
    for (Block* block : graph_.blocks) visit_block(*block);
    for (const auto& [phi, field] : loop_phis_) phi->inputs[1] = values_after_[phi->block->loop->latch().id][field];
    for (const Replaced& one : replaced_) make_virtual(*one.object.allocation);
    graph_.settle();
  }

 private:
  using Values = std::vector<Node*>;

  struct Replaced {
    const LocalObject& object;
    size_t first_field;
    std::span<const VirtualField> fields;  // A copy that lives as long as the graph.
  };
  struct LoopPhi {
    Node* phi;
    size_t field;
  };

  // Null unless the node is the allocation of an object that is being replaced.
  const Replaced* replaced(const Node* node) const { return node->id < by_id_.size() ? by_id_[node->id] : nullptr; }
  std::span<Node*> values_of(const Replaced& one) {
    return std::span(values_).subspan(one.first_field, one.fields.size());
  }

  void visit_block(Block& block) {
    values_.assign(field_count_, nullptr);
    for (const Replaced& one : replaced_) {
      const Block* birthplace = one.object.allocation->block;
      if (birthplace == &block || !birthplace->dominates(&block)) continue;
      for (size_t field = one.first_field; field < one.first_field + one.fields.size(); ++field)
        values_[field] = value_on_entry(block, field);
    }
    const std::vector<Node*> nodes = std::exchange(block.nodes, {});
    for (Node* node : nodes) visit(block, node);
    if (block.loop_entry_state != nullptr)
      block.loop_entry_virtual_states =
          with_new_virtual_states(block.loop_entry_state, block.loop_entry_virtual_states);
    values_after_[block.id] = values_;
  }

  Node* value_on_entry(Block& block, size_t field) {
    Node* first = values_after_[block.predecessors[0]->id][field];
    if (block.is_loop_header()) {
      // The value from the latch is filled in at the end.
      Node* phi = add_phi(block, {first, first});
      loop_phis_.push_back({phi, field});
      return phi;
    }
    Values inputs;
    for (const Block* predecessor : block.predecessors) inputs.push_back(values_after_[predecessor->id][field]);
    const bool all_agree = std::ranges::count(inputs, first) == std::ssize(inputs);
    return all_agree ? first : add_phi(block, inputs);
  }

  Node* add_phi(Block& block, const Values& inputs) {
    Node* phi = graph_.make(Op::Phi, inputs[0]->type, inputs);
    block.append(phi);
    return phi;
  }

  // Appends the node to the block again, unless it is about a replaced object.
  void visit(Block& block, Node* node) {
    if (const Replaced* made = replaced(node)) return start_values(*made);
    const Replaced* used = node->inputs.empty() ? nullptr : replaced(node->input(0));
    if (used == nullptr) {
      if (node->state != nullptr) node->virtual_states = with_new_virtual_states(node->state, node->virtual_states);
      block.append(node);
      return;
    }
    if (!node->is_load_or_store()) return;  // Locking and publishing it are just dropped.
    Node*& value = values_of(*used)[used->object.field_number(*offset_within_object(*node))];
    if (node->is(Op::Load)) {
      node->replacement = value;
    } else {
      value = replace_store(block, *node);
    }
  }

  void start_values(const Replaced& made) {
    const Node& allocation = *made.object.allocation;
    const std::span<Node*> values = values_of(made);
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = allocation.is(Op::Box) ? resolved(allocation[i]) : graph_.constant(type_of(made.fields[i].type), 0);
  }

  // Gives what a load would find after it.
  Node* replace_store(Block& block, const Node& store) {
    Node* value = resolved(store.inputs.back());
    if (truncates_int(store.memory_type)) {
      value = graph_.make_narrow(value, store.memory_type);
      block.append(value);
    }
    // The memory model does not demand this, but a program may write a volatile field only for the sake of its fence.
    if (store.order == MemoryOrder::SequentiallyConsistent) {
      Node* fence = graph_.make(Op::Fence, Type::Void);
      fence->order = store.order;
      block.append(fence);
    }
    return value;
  }

  // Adds one for each replaced object that the state names, or that is in a field of an earlier virtual object.
  std::span<Node*> with_new_virtual_states(const FrameState* state, std::span<Node*> earlier) {
    Values all(earlier.begin(), earlier.end());
    auto describe = [&](Node* value) {
      const Replaced* one = replaced(resolved(value));
      if (one == nullptr) return;
      auto describes_it = [&](const Node* other) { return other->input(0) == one->object.allocation; };
      if (std::ranges::none_of(all, describes_it)) all.push_back(make_virtual_state(*one));
    };
    for_each_value(state, describe);
    for (const Node* virtual_state : earlier) std::ranges::for_each(virtual_state->inputs.subspan(1), describe);
    return all.size() == earlier.size() ? earlier : graph_.copy<Node*>(all);
  }

  Node* make_virtual_state(const Replaced& one) {
    Values inputs{one.object.allocation};
    for (Node* value : values_of(one)) inputs.push_back(value);
    Node* virtual_state = graph_.make(Op::VirtualState, Type::Void, inputs);
    virtual_state->fields = one.fields;
    return virtual_state;
  }

  // The node itself becomes the virtual object, so the frame states need no change.
  static void make_virtual(Node& allocation) {
    if (allocation.is(Op::NewArray)) allocation.value = allocation[0]->value;
    if (allocation.is(Op::Box)) allocation.value = -allocation.value;  // The index of 0 in its cache.
    allocation.op = Op::VirtualObject;
    allocation.inputs = {};
    allocation.state = nullptr;
    allocation.virtual_states = {};
    allocation.block = nullptr;
  }

  Graph& graph_;
  std::vector<Replaced> replaced_;
  std::vector<const Replaced*> by_id_;
  size_t field_count_ = 0;
  Values values_;                     // By field, at the node in hand.
  std::vector<Values> values_after_;  // By block.
  std::vector<LoopPhi> loop_phis_;
};

}  // namespace

bool replace_scalars(Graph& graph) {
  const std::vector<LocalObject> objects = find_local_objects(graph);
  if (objects.empty()) return false;
  ScalarReplacement(graph, objects).run();
  return true;
}

}  // namespace ijen::ir
