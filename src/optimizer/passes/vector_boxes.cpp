// Turns what is left of the Vector API's objects into ordinary allocations and accesses.
//
// Each such object has one field, an array with its lanes. Escape analysis has removed all that it could by now, and
// the back end does not know these nodes. Both allocations take the box's state, so the interpreter would make both
// again.
#include "optimizer/ir/lanes.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

class BoxLowering {
 public:
  BoxLowering(Graph& graph, Block& block)
      : graph_(graph), block_(block), builder_(graph, [this](Node* node) { return add(node); }) {}

  void run() {
    for (Node* node : std::exchange(block_.nodes, {})) {
      if (node->is(Op::BoxVector)) {
        node->replacement = box(*node);
      } else if (node->is(Op::UnboxVector)) {
        node->replacement = unbox(*node);
      } else {
        add(node);
      }
    }
    require(!builder_.has_failed(), "a vector's lanes cannot be moved to or from an array");
  }

 private:
  Node* add(Node* node) {
    block_.append(node);
    return node;
  }

  Node* access_lanes(Op op, const Node& boxing, int lanes, std::initializer_list<Node*> inputs) {
    const BasicType type = boxing.holder->element_type;
    Node* node = graph_.make(op, Type::Void, inputs);
    node->addressing = Addressing::Element;
    node->memory_type = type;
    node->alias = alias::of_elements(type);
    node->value = Array::data_offset(type);
    return builder_.access(node, {lane_type_for(type), lanes});
  }

  Node* access_payload(Op op, Type type, std::initializer_list<Node*> inputs) {
    Node* node = graph_.make(op, type, inputs);
    node->memory_type = BasicType::Reference;
    node->alias = alias::kUnstable;
    node->value = Object::kFirstFieldOffset;
    return add(node);
  }

  Node* allocate(Op op, Class* klass, const Node& boxing, std::initializer_list<Node*> inputs) {
    Node* node = graph_.make(op, Type::Ref, inputs);
    node->known = {.klass = klass, .exact = true, .non_null = true};
    node->deoptimize_like(boxing);
    return add(node);
  }

  Node* box(const Node& node) {
    Node* vector = resolved(node[0]);
    Node* array = allocate(Op::NewArray, node.holder, node, {graph_.int_constant(vector->lanes)});
    if (is_of_mask(node)) vector = builder_.booleans_of_mask(vector);
    access_lanes(Op::Store, node, vector->lanes, {array, graph_.int_constant(0), vector});
    Node* object = allocate(Op::New, node.known.klass, node, {});
    access_payload(Op::Store, Type::Void, {object, array});
    add(graph_.make(Op::Publish, Type::Void, {object}));
    return object;
  }

  Node* unbox(const Node& node) {
    Node* array = access_payload(Op::Load, Type::Ref, {node[0]});
    Node* lanes = access_lanes(Op::Load, node, node.lanes, {array, graph_.int_constant(0)});
    return is_of_mask(node) ? builder_.mask_of_booleans(lanes, node.lane_type) : lanes;
  }

  Graph& graph_;
  Block& block_;
  LaneBuilder builder_;
};

}  // namespace

bool lower_vector_boxes(Graph& graph) {
  bool changed = false;
  for (Block* block : graph.blocks) {
    if (!block->has(Op::BoxVector) && !block->has(Op::UnboxVector)) continue;
    BoxLowering(graph, *block).run();
    changed = true;
  }
  if (changed) graph.settle();
  return changed;
}

}  // namespace ijen::ir
