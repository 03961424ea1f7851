// The partial half of escape analysis: an object that escapes only on some paths is made just before it does.
//
//   p = new Point(); p.x = a;                    p = new Point(); p.x = a;
//   if (rare) return log(p);       becomes       if (rare) { q = new Point(); q.x = p.x; return log(q); }
//
// The copy takes over from there. That leaves the original without an escape, for scalar replacement to remove. An
// allocation needs a frame state, so the copy can go only where the builder has left a Checkpoint.
//
// Sound because it is done only if no path leads from a copy to a use that a path without that copy reaches too. So
// each use means either the original or one copy, and never needs to choose.
#include <algorithm>

#include "optimizer/ir/substitution.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// Of the allocation's frequency. If it escapes more often, little is saved.
constexpr double kMostEscapes = 0.7;

struct Uses {
  std::vector<const Node*> field_stores;  // One for each field that is written.
  std::vector<Node*> checkpoints;         // Those right before its escapes, in the graph's order.
  std::vector<const Node*> bare_escapes;  // Those without a checkpoint. For a phi, it is the jump to its block.
  std::vector<const Block*> blocks;       // Of all uses.
  bool must_stay = false;                 // A copy would lack its lock, or what Unsafe has written.
};

bool is_at_or_after_any(const Node& node, std::span<Node* const> places) {
  return std::ranges::any_of(places, [&](const Node* place) { return place == &node || comes_before(*place, node); });
}

class Sinker {
 public:
  explicit Sinker(Graph& graph) : graph_(graph) {}

  void run() {
    for (const Block* block : graph_.blocks) note_uses_in(*block);
    for (Node* allocation : allocations_) {
      const Uses& uses = uses_[allocation];
      for (Node* checkpoint : places_for_copies(*allocation, uses)) copy_before(*checkpoint, *allocation, uses);
    }
  }

 private:
  // Gives null unless the value is a new object.
  Uses* note_use(const Node* value, const Block& block) {
    if (!value->is(Op::New)) return nullptr;
    Uses& uses = uses_[value];
    if (uses.blocks.empty() || uses.blocks.back() != &block) uses.blocks.push_back(&block);
    return &uses;
  }

  void note_uses_in(const Block& block) {
    auto note_state_value = [&](const Node* value) { note_use(value, block); };
    Node* checkpoint = nullptr;  // If that is what the last node was.
    for (Node* node : block.nodes) {
      if (node->is(Op::New) && node->known.klass->kind == ClassKind::Instance) allocations_.push_back(node);
      node->for_each_state_value(note_state_value);
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        if (Uses* uses = note_use(node->input(i), block)) classify_use(*uses, *node, i, checkpoint);
      }
      checkpoint = node->is(Op::Checkpoint) ? node : nullptr;
    }
    block.for_each_loop_entry_value(note_state_value);
    block.for_each_outgoing_value([&](const Node* value) {
      if (Uses* uses = note_use(value, block)) uses->bare_escapes.push_back(&block.last());
    });
  }

  static void classify_use(Uses& uses, const Node& user, size_t input, Node* checkpoint) {
    if (user.is(Op::Publish)) return;
    if (user.is_field_access() && input == 0) {
      auto writes_same_field = [&](const Node* store) { return store->value == user.value; };
      if (user.is(Op::Store) && std::ranges::none_of(uses.field_stores, writes_same_field))
        uses.field_stores.push_back(&user);
    } else if (user.is(Op::Lock) || (user.is(Op::Store) && input == 0)) {
      uses.must_stay = true;
    } else if (checkpoint != nullptr) {
      uses.checkpoints.push_back(checkpoint);
    } else {
      uses.bare_escapes.push_back(&user);
    }
  }

  // The checkpoint of the first escape on each path. None if the allocation cannot or should not be sunk.
  std::vector<Node*> places_for_copies(const Node& allocation, const Uses& uses) const {
    if (uses.must_stay) return {};
    std::vector<Node*> places;
    double frequency = 0;
    for (Node* checkpoint : uses.checkpoints) {
      if (is_at_or_after_any(*checkpoint, places)) continue;
      places.push_back(checkpoint);
      frequency += checkpoint->block->frequency;
      if (frequency > kMostEscapes * allocation.block->frequency) return {};
    }
    for (const Node* escape : uses.bare_escapes) {
      if (!is_at_or_after_any(*escape, places)) return {};
    }
    for (const Node* place : places) {
      if (!dominates_later_uses(*place->block, allocation, uses)) return {};
    }
    return places;
  }

  // By id: the blocks that control can reach from there while the same object lives.
  std::vector<bool> reachable_from(const Block& start, const Node& allocation) const {
    std::vector<bool> is_reached(graph_.blocks.size());
    std::vector<const Block*> pending{&start};
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      for (const Block* next : block->successors) {
        const bool has_same_object = next != allocation.block && allocation.block->dominates(next);
        if (!has_same_object || is_reached[next->id]) continue;
        is_reached[next->id] = true;
        pending.push_back(next);
      }
    }
    return is_reached;
  }

  bool dominates_later_uses(const Block& place, const Node& allocation, const Uses& uses) const {
    const std::vector<bool> is_later = reachable_from(place, allocation);
    if (is_later[place.id]) return false;  // It is in a loop, which would make several copies of one object.
    return std::ranges::all_of(uses.blocks,
                               [&](const Block* use) { return !is_later[use->id] || place.dominates(use); });
  }

  // Gives the new allocation, followed by the nodes that fill it. No other thread can see either object yet, so the
  // accesses are plain even for volatile fields.
  std::vector<Node*> make_copy(Node& original, const Node& checkpoint, const Uses& uses) {
    Node* copy = graph_.clone(original);
    copy->deoptimize_like(checkpoint);
    std::vector<Node*> nodes{copy};
    for (const Node* field_store : uses.field_stores) {
      Node* store = graph_.clone(*field_store);
      store->order = MemoryOrder::Plain;
      Node* load = graph_.clone(*store);
      load->op = Op::Load;
      load->type = type_of(store->memory_type);
      load->inputs = graph_.copy<Node*>(std::array{&original});
      store->inputs = graph_.copy<Node*>(std::array{copy, load});
      nodes.insert(nodes.end(), {load, store});
    }
    nodes.push_back(graph_.make(Op::Publish, Type::Void, {copy}));  // Its constructor may have published the original.
    return nodes;
  }

  void copy_before(Node& checkpoint, Node& original, const Uses& uses) {
    Block& block = *checkpoint.block;
    const std::vector<Node*> added = make_copy(original, checkpoint, uses);
    for (Node* node : added) node->block = &block;
    block.nodes.insert(std::ranges::find(block.nodes, &checkpoint), added.begin(), added.end());
    use_copy_from(checkpoint, original, added.front());
  }

  void use_copy_from(const Node& checkpoint, const Node& original, Node* copy) {
    Block& first = *checkpoint.block;
    Substitution substitution(graph_);
    substitution.set(&original, copy);
    for (Node* node : std::span(std::ranges::find(first.nodes, &checkpoint), first.nodes.end()))
      substitution.apply(*node);
    substitution.apply_to_loop_entry(first);
    for (Block* block : std::span(graph_.blocks).subspan(first.id)) {
      if (!first.dominates(block)) continue;
      if (block != &first) substitution.apply(*block);
      block->for_each_outgoing_value([&](Node*& value) { value = substitution.of(value); });
    }
  }

  Graph& graph_;
  std::vector<Node*> allocations_;
  std::unordered_map<const Node*, Uses> uses_;
};

}  // namespace

void sink_allocations(Graph& graph) {
  if (std::ranges::any_of(graph.blocks, [](const Block* block) { return block->has(Op::Checkpoint); }))
    Sinker(graph).run();
}

}  // namespace ijen::ir
