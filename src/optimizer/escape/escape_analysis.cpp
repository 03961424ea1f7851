// The walk over the graph. It goes through the blocks in order, and follows what each node does to the objects, much as
// the builder follows the locals.
#include "optimizer/escape/escape_analysis.h"

#include <algorithm>
#include <set>

#include "optimizer/escape/allocations.h"
#include "optimizer/escape/loop_merge.h"
#include "optimizer/escape/merges.h"

namespace ijen::ir {
namespace {

// These bound the time. Each attempt but the last finds objects to leave alone, and each walk of a loop but the last
// finds fields that the loop changes.
constexpr int kMostAttempts = 8;
constexpr size_t kMostWalksOfEachBlock = 24;

// Whether its state is one from which the interpreter can go on, no matter what the node has found.
bool offers_resume_point(const Node& node) {
  if (node.is(Op::Guard)) return !node.resumes_past_test;
  return node.is(Op::Checkpoint) || node.is(Op::Poll) || node.is(Op::Lock) || node.is_allocation() ||
         node.is(Op::Box) || node.is(Op::BoxVector);
}

class BlockWalk {
 public:
  BlockWalk(Draft& draft, const Block& block)
      : draft_(draft), graph_(draft.graph), block_(block), result_(draft.of(block)), heap_(result_.heap) {}

  void run() {
    for (Node* node : block_.nodes) {
      draft_.replace(*node, nullptr);  // An earlier walk of a loop may have replaced it.
      if (draft_.candidates.is_candidate(*node)) {
        remove_allocation(*node);
      } else if (!try_to_remove(*node)) {
        keep(*node);
      }
    }
  }

 private:
  ResumePoint described(const Node& node) { return draft_.describe(block_, {node.state, node.virtual_states}); }

  void remove_allocation(const Node& allocation) {
    heap_.set_resume(&allocation, described(allocation));
    Node* number = allocation.is(Op::Box) || allocation.is(Op::BoxVector) ? draft_.value_of(allocation[0]) : nullptr;
    draft_.replace(allocation, heap_.add(virtual_object_of(graph_, allocation, number)).name);
  }

  // For a node whose first input is an object that is followed. False if the node is needed.
  bool try_to_remove(const Node& node) {
    FollowedObject* object = node.inputs.empty() ? nullptr : heap_.find(draft_.value_of(node[0]));
    if (object == nullptr) return false;
    if (node.is(Op::Cast)) return replace(node, object->name);  // Its class is known exactly.
    if (object->made != nullptr) return false;
    switch (node.op) {
      case Op::Load: return try_to_remove_load(node, *object);
      case Op::Store: return try_to_remove_store(node, *object);
      case Op::UnboxVector: {
        Node* vector = vector_within(*object, node);
        return vector != nullptr && replace(node, vector);
      }
      case Op::Lock:
      case Op::Unlock: return try_to_remove_locking(node, *object);
      case Op::Call: return try_to_defer_trace(node, *object);
      case Op::KeepAlive: {
        std::set<const Node*> seen;
        keep_contents_alive(*object, seen);
        return true;
      }
      default: return node.is(Op::Publish);
    }
  }

  bool replace(const Node& node, Node* value) {
    draft_.replace(node, value);
    return true;
  }

  // Nothing for an access that only the real object can serve.
  static std::optional<FieldValue> field_of(const Node& access, const FollowedObject& object) {
    const std::optional<int32_t> offset = offset_within(object, access);
    if (!offset) return std::nullopt;
    const FieldValue* known = object.field_at(*offset);
    if (known != nullptr && known->type != access.memory_type) return std::nullopt;
    // Filling in the trace would have written some of the fields.
    if (known == nullptr && object.trace != nullptr && access.is(Op::Load)) return std::nullopt;
    return FieldValue{*offset, access.memory_type, access.alias, nullptr};
  }

  bool try_to_remove_load(const Node& load, const FollowedObject& object) {
    Class& klass = *object.name->known.klass;
    if (load.is_class_load()) return replace(load, graph_.class_constant(klass));
    if (load.is_length_load() && klass.is_array()) return replace(load, graph_.constant(Type::Int, object.name->value));
    const std::optional<FieldValue> field = field_of(load, object);
    return field && replace(load, value_in(graph_, object, *field));
  }

  bool try_to_remove_store(const Node& store, FollowedObject& object) {
    std::optional<FieldValue> field = field_of(store, object);
    if (!field) return false;
    field->value = draft_.value_of(store.inputs.back());
    if (truncates_int(store.memory_type)) {
      field->value = graph_.make_narrow(field->value, store.memory_type);
      result_.nodes.push_back(field->value);
    }
    object.set(*field);
    // The memory model does not demand this, but a program may write a volatile field only for the sake of its fence.
    if (store.order == MemoryOrder::SequentiallyConsistent) {
      result_.nodes.push_back(graph_.make(Op::Fence, Type::Void));
      result_.nodes.back()->order = store.order;
    }
    return true;
  }

  bool try_to_remove_locking(const Node& node, FollowedObject& object) {
    if (!node.elidable) return false;
    object.lock_count += node.is(Op::Lock) ? 1 : -1;
    return true;
  }

  // The trace is the inlined frames at the call, and then the callers of this code, which stay while it runs. So
  // deoptimization can still fill it in.
  bool try_to_defer_trace(const Node& call, FollowedObject& throwable) {
    if (!call.fills_trace) return false;
    throwable.trace = call.state;
    throwable.description = nullptr;
    return replace(call, throwable.name);
  }

  void keep_contents_alive(const FollowedObject& object, std::set<const Node*>& seen) {
    seen.insert(object.name);
    for (const FieldValue& field : object.fields) {
      if (field.type != BasicType::Reference || field.value->is_constant() || seen.contains(field.value)) continue;
      if (const FollowedObject* inner = heap_.find_virtual(field.value)) {
        keep_contents_alive(*inner, seen);
      } else {
        result_.nodes.push_back(graph_.make(Op::KeepAlive, Type::Void, {draft_.real(block_, field.value)}));
      }
    }
  }

  // A virtual object is equal to nothing but itself. The test is left with two numbers, for value numbering to decide.
  void fold_comparison(std::span<Node*> inputs) {
    auto differs_from = [this](const Node* value, const Node* other) {
      const FollowedObject* object = heap_.find_virtual(value);
      return object != nullptr && (has_own_identity(*object) || other->is_constant());
    };
    const bool are_same = inputs[0] == inputs[1];
    if (!are_same && !differs_from(inputs[0], inputs[1]) && !differs_from(inputs[1], inputs[0])) return;
    inputs[0] = graph_.int_constant(0);
    inputs[1] = graph_.int_constant(are_same ? 0 : 1);
  }

  // Any object that it still uses escapes.
  std::span<Node*> real_inputs_of(const Node& node) {
    auto is_followed = [this](Node* input) { return heap_.find(draft_.value_of(input)) != nullptr; };
    if (std::ranges::none_of(node.inputs, is_followed)) return node.inputs;
    const std::span<Node*> inputs = graph_.copy<Node*>(node.inputs);
    for (Node*& input : inputs) input = draft_.value_of(input);
    if (node.is_test() && inputs[0]->type == Type::Ref) fold_comparison(inputs);
    for (Node*& input : inputs) input = draft_.real(block_, input);
    return inputs;
  }

  void keep(Node& node) {
    const std::span<Node*> inputs = real_inputs_of(node);
    const ResumePoint resume = described(node);
    if (!heap_.is_empty() && draft_.is_final) result_.rewrites.push_back({&node, inputs, resume});
    result_.nodes.push_back(&node);
    if (node.effect() == Effect::Writes) heap_.set_resume(nullptr, {});
    if (offers_resume_point(node)) heap_.set_resume(&node, resume);
  }

  Draft& draft_;
  Graph& graph_;
  const Block& block_;
  Draft::BlockDraft& result_;
  VirtualHeap& heap_;
};

class GraphWalk {
 public:
  explicit GraphWalk(Draft& draft) : draft_(draft), walks_left_(kMostWalksOfEachBlock * draft.graph.blocks.size()) {}

  // False if it takes too long.
  bool run() { return walk_blocks(draft_.graph.blocks, nullptr); }

 private:
  // Those of the loop, or of the whole graph.
  bool walk_blocks(const std::vector<Block*>& blocks, const Loop* loop) {
    for (const Block* block : blocks) {
      if (block->loop == loop) {
        if (walks_left_ == 0) return false;
        --walks_left_;
        if (!block->is_loop_header() && !block->predecessors.empty()) merge_predecessors(draft_, *block);
        BlockWalk(draft_, *block).run();
      } else if (block->is_loop_header() && block->loop->parent == loop) {
        if (!walk_loop(*block->loop)) return false;
      }
    }
    return true;
  }

  bool walk_loop(const Loop& loop) {
    // It outlives one walk of an outer loop, or the time would double with each level of nesting.
    LoopMerge& merge = loops_.try_emplace(&loop, draft_, loop).first->second;
    do {
      merge.enter();
      if (!walk_blocks(loop.blocks, &loop)) return false;
    } while (!merge.close());
    const Block& preheader = loop.preheader();
    draft_.of(preheader).loop_entry =
        draft_.describe(preheader, {preheader.loop_entry_state, preheader.loop_entry_virtual_states});
    return true;
  }

  Draft& draft_;
  size_t walks_left_;
  std::map<const Loop*, LoopMerge> loops_;
};

}  // namespace

bool replace_scalars(Graph& graph) {
  Candidates candidates(graph);
  for (int attempt = 0; attempt < kMostAttempts && !candidates.allocations().empty(); ++attempt) {
    Draft draft(graph, candidates, false);
    if (!GraphWalk(draft).run()) return false;
    const std::vector<const Node*> mistakes = draft.find_mistakes();
    if (mistakes.empty()) {
      Draft final_draft(graph, candidates, true);
      GraphWalk(final_draft).run();
      final_draft.apply();
      return true;
    }
    for (const Node* allocation : mistakes) candidates.give_up(*allocation);
  }
  return false;
}

}  // namespace ijen::ir
