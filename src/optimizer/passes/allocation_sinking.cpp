// The partial half of escape analysis: an object that escapes only on some paths is made just before it does.
//
// Each such place gets a copy, which takes over from there. That leaves the original without an escape, for scalar
// replacement to remove. It is done only if no path leads from such a place to a use that another path reaches too.
#include <algorithm>

#include "optimizer/ir/substitution.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

// Of the allocation's frequency.
constexpr double kMostEscapes = 0.7;

struct Uses {
  std::vector<const Node*> stores;
  std::vector<Node*> checkpoints;    // Before its escapes, in the graph's order.
  std::vector<const Node*> escapes;  // That have none, or the jumps to a phi.
  std::vector<const Block*> blocks;  // Of all uses.
  bool must_stay = false;
};

class Sinker {
 public:
  explicit Sinker(Graph& graph) : graph_(graph) {}

  void run() {
    for (const Block* block : graph_.blocks) note_uses_in(*block);
    for (Node* allocation : allocations_) try_to_sink(*allocation, uses_[allocation]);
  }

 private:
  Uses* note_use(const Node* value, const Block& block) {
    if (value == nullptr || !value->is(Op::New)) return nullptr;
    Uses& uses = uses_[value];
    if (uses.blocks.empty() || uses.blocks.back() != &block) uses.blocks.push_back(&block);
    return &uses;
  }

  void note_uses_in(const Block& block) {
    Node* previous = nullptr;
    for (Node* node : block.nodes) {
      if (node->is(Op::New) && node->known.klass->kind == ClassKind::Instance) allocations_.push_back(node);
      node->for_each_state_value([&](const Node* value) { note_use(value, block); });
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        Uses* uses = note_use((*node)[i], block);
        if (uses == nullptr || node->is(Op::Publish)) continue;
        uses->must_stay |=
            node->is(Op::Lock) || (node->is(Op::Store) && node->addressing != Addressing::Field && i == 0);
        if ((node->is(Op::Load) || node->is(Op::Store)) && node->addressing == Addressing::Field && i == 0) {
          if (node->is(Op::Store)) uses->stores.push_back(node);
        } else {
          previous != nullptr && previous->is(Op::Checkpoint) ? uses->checkpoints.push_back(previous)
                                                              : uses->escapes.push_back(node);
        }
      }
      previous = node;
    }
    for (const FrameState* state = block.loop_entry_state; state != nullptr; state = state->caller) {
      for (const Node* value : state->values) note_use(value, block);
    }
    for (const Node* virtual_state : block.loop_entry_virtual_states) {
      for (const Node* value : virtual_state->inputs) note_use(value, block);
    }
    for (const Block* successor : block.successors) {
      for (const Node* phi : successor->phis) {
        if (Uses* uses = note_use((*phi)[successor->index_of_predecessor(&block)], block))
          uses->escapes.push_back(&block.last());
      }
    }
  }

  // Whether every use that control can reach from there, before the object is made anew, can be reached only so.
  bool owns_later_uses(const Block& from, const Node& allocation, const Uses& uses) const {
    std::vector<bool> reached(graph_.blocks.size());
    for (std::vector<const Block*> pending{&from}; !pending.empty();) {
      const Block* block = pending.back();
      pending.pop_back();
      for (const Block* next : block->successors) {
        if (next == allocation.block || reached[next->id] || !allocation.block->dominates(next)) continue;
        reached[next->id] = true;
        pending.push_back(next);
      }
    }
    return !reached[from.id] && std::all_of(uses.blocks.begin(), uses.blocks.end(), [&](const Block* block) {
      return !reached[block->id] || from.dominates(block);
    });
  }

  void try_to_sink(Node& allocation, const Uses& uses) {
    std::vector<Node*> firsts;
    auto is_covered = [&](const Node* node) {
      return std::any_of(firsts.begin(), firsts.end(),
                         [&](const Node* first) { return first == node || comes_before(*first, *node); });
    };
    double frequency = 0;
    for (Node* checkpoint : uses.checkpoints) {
      if (is_covered(checkpoint)) continue;
      firsts.push_back(checkpoint);
      frequency += checkpoint->block->frequency;
      if (frequency > kMostEscapes * allocation.block->frequency) return;
    }
    if (uses.must_stay || !std::all_of(uses.escapes.begin(), uses.escapes.end(), is_covered)) return;
    if (!std::all_of(firsts.begin(), firsts.end(),
                     [&](const Node* first) { return owns_later_uses(*first->block, allocation, uses); }))
      return;

    std::vector<const Node*> fields;
    for (const Node* store : uses.stores) {
      if (std::none_of(fields.begin(), fields.end(), [&](const Node* field) { return field->value == store->value; }))
        fields.push_back(store);
    }
    for (Node* checkpoint : firsts) copy_before(*checkpoint, allocation, fields);
  }

  void copy_before(Node& checkpoint, Node& original, std::span<const Node* const> fields) {
    Block& block = *checkpoint.block;
    std::vector<Node*> added{graph_.clone(original)};
    Node* copy = added[0];
    copy->state = checkpoint.state;
    copy->virtual_states = checkpoint.virtual_states;
    for (const Node* field : fields) {
      Node* load = added.emplace_back(graph_.clone(*field));
      load->op = Op::Load;
      load->type = type_of(field->memory_type);
      load->inputs = graph_.copy<Node*>(std::array{&original});
      added.emplace_back(graph_.clone(*field))->inputs = graph_.copy<Node*>(std::array{copy, load});
    }
    added.push_back(graph_.make(Op::Publish, Type::Void, {copy}));
    for (Node* node : added) {
      node->block = &block;
      node->order = MemoryOrder::Plain;
    }
    const auto first =
        block.nodes.insert(std::find(block.nodes.begin(), block.nodes.end(), &checkpoint), added.begin(), added.end());

    Substitution substitution(graph_);
    substitution.set(&original, copy);
    std::for_each(first + std::ssize(added), block.nodes.end(), [&](Node* node) { substitution.apply(*node); });
    for (Block* later : std::span(graph_.blocks).subspan(block.id)) {
      if (!block.dominates(later)) continue;
      if (later != &block)
        std::for_each(later->nodes.begin(), later->nodes.end(), [&](Node* node) { substitution.apply(*node); });
      later->loop_entry_state = substitution.of(later->loop_entry_state);
      later->loop_entry_virtual_states = substitution.of(later->loop_entry_virtual_states);
      for (const Block* successor : later->successors) {
        for (Node* phi : successor->phis) {
          Node*& input = phi->inputs[successor->index_of_predecessor(later)];
          input = substitution.of(input);
        }
      }
    }
  }

  Graph& graph_;
  std::vector<Node*> allocations_;
  std::unordered_map<const Node*, Uses> uses_;
};

}  // namespace

void sink_allocations(Graph& graph) {
  const bool has_checkpoint = std::any_of(graph.blocks.begin(), graph.blocks.end(), [](const Block* block) {
    return std::any_of(block->nodes.begin(), block->nodes.end(),
                       [](const Node* node) { return node->is(Op::Checkpoint); });
  });
  if (has_checkpoint) Sinker(graph).run();
}

void remove_checkpoints(Graph& graph) {
  for (Block* block : graph.blocks)
    std::erase_if(block->nodes, [](const Node* node) { return node->is(Op::Checkpoint); });
}

}  // namespace ijen::ir
