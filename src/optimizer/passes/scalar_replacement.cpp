// Escape analysis: an object that only this code reads, writes and locks is never made, and its fields become values.
//
// Paths that have never run are deoptimizations, and a frame state is no escape: each site gets a virtual_state of the
// fields, from which the VM makes the object and takes its locks if the frame is ever rebuilt. Storing an object in
// another counts as an escape, until a round has removed the other; so rounds repeat from the outside in.
#include <algorithm>

#include "optimizer/ir/simplify.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr int kMostRounds = 6;
constexpr int64_t kLongestArray = 16;

struct Candidate {
  Node* allocation;
  bool escapes = false;
  std::vector<VirtualField> fields = {};
  size_t first_value = 0;  // Its place among the values of all fields.
  std::span<const VirtualField> kept_fields = {};
};

class ScalarReplacement {
 public:
  explicit ScalarReplacement(Graph& graph) : graph_(graph), numbers_(graph.node_count(), -1) {}

  bool run() {
    find_candidates();
    if (candidates_.empty()) return false;
    find_escapes();
    for (Candidate& candidate : candidates_) {
      if (candidate.escapes) continue;
      candidate.first_value = std::exchange(value_count_, value_count_ + candidate.fields.size());
      candidate.kept_fields = graph_.copy<VirtualField>(candidate.fields);
      replaced_.push_back(&candidate);
    }
    if (replaced_.empty()) return false;
    rewrite();
    return true;
  }

 private:
  using Values = std::vector<Node*>;

  Candidate* candidate_of(const Node* node) {
    return node->id < numbers_.size() && numbers_[node->id] >= 0 ? &candidates_[numbers_[node->id]] : nullptr;
  }
  Candidate* replaced(const Node* node) {
    Candidate* candidate = candidate_of(node);
    return candidate != nullptr && !candidate->escapes ? candidate : nullptr;
  }

  void find_candidates() {
    for (const Block* block : graph_.blocks) {
      for (Node* node : block->nodes) {
        const bool is_small_array = node->is(Op::NewArray) && node->inputs.size() == 1 &&
                                    (*node)[0]->is(Op::Constant) && (*node)[0]->value >= 0 &&
                                    (*node)[0]->value <= kLongestArray;
        if (!is_small_array && !node->is(Op::Box) &&
            !(node->is(Op::New) && node->known.klass->kind == ClassKind::Instance))
          continue;
        numbers_[node->id] = static_cast<int>(candidates_.size());
        candidates_.push_back({node});
        if (node->is(Op::Box))
          candidates_.back().fields = {{Object::kHeaderSize, node->memory_type},
                                       {kBoxCacheOffset, BasicType::Reference}};
      }
    }
  }

  // Of a load or a store, or nothing if it is not known.
  static std::optional<int32_t> offset_of(const Node& access) {
    const Node& object = *access[0];
    if (access.addressing == Addressing::Field) {
      // Code that can never run may name a field that the object lacks.
      const bool is_inside = !object.known.klass->is_array() &&
                             access.value + size_in_bytes(access.memory_type) <= object.known.klass->instance_size;
      return is_inside && access.alias != alias::kImmutable ? std::optional<int32_t>(access.value) : std::nullopt;
    }
    if (access.addressing != Addressing::Element || !object.known.klass->is_array() || !access[1]->is(Op::Constant))
      return std::nullopt;
    if (size_shift(access.memory_type) != size_shift(object.known.klass->element_type) || access[1]->value < 0 ||
        access[1]->value >= object[0]->value)
      return std::nullopt;
    return access.value + (access[1]->value << size_shift(access.memory_type));
  }

  static size_t field_number(const Candidate& candidate, int32_t offset) {
    return std::find_if(candidate.fields.begin(), candidate.fields.end(),
                        [&](const VirtualField& field) { return field.offset == offset; }) -
           candidate.fields.begin();
  }

  static bool stays_local(Candidate& candidate, const Node& user, size_t input) {
    if (candidate.allocation->is(Op::Box)) return false;
    if (user.is(Op::Publish)) return true;
    if (user.is(Op::Lock) || user.is(Op::Unlock)) return user.elidable;
    if ((!user.is(Op::Load) && !user.is(Op::Store)) || input != 0) return false;
    const std::optional<int32_t> offset = offset_of(user);
    if (!offset) return false;
    const size_t number = field_number(candidate, *offset);
    if (number == candidate.fields.size()) candidate.fields.push_back({*offset, user.memory_type});
    return candidate.fields[number].type == user.memory_type;
  }

  void find_escapes() {
    for (const Block* block : graph_.blocks) {
      for (const std::vector<Node*>* list : {&block->phis, &block->nodes}) {
        for (const Node* node : *list) {
          for (size_t i = 0; i < node->inputs.size(); ++i) {
            if (Candidate* candidate = candidate_of((*node)[i]))
              candidate->escapes |= !stays_local(*candidate, *node, i);
          }
        }
      }
    }
  }

  void rewrite() {
    std::vector<Values> after(graph_.blocks.size());
    struct LoopPhi {
      Node* phi;
      size_t value;
    };
    std::vector<LoopPhi> loop_phis;
    for (Block* block : graph_.blocks) {
      values_.assign(value_count_, nullptr);
      for (const Candidate* candidate : replaced_) {
        if (candidate->allocation->block == block || !candidate->allocation->block->dominates(block)) continue;
        for (size_t value = candidate->first_value; value < candidate->first_value + candidate->fields.size();
             ++value) {
          values_[value] = merged(*block, after, value);
          if (block->is_loop_header()) loop_phis.push_back({values_[value], value});
        }
      }
      for (Node* node : std::exchange(block->nodes, {})) visit(*block, node);
      if (block->loop_entry_state != nullptr)
        block->loop_entry_virtual_states =
            virtual_states_for(block->loop_entry_state, block->loop_entry_virtual_states);
      after[block->id] = values_;
    }
    for (const auto& [phi, value] : loop_phis) phi->inputs[1] = after[phi->block->predecessors[1]->id][value];
    for (const Candidate* candidate : replaced_) {
      Node& allocation = *candidate->allocation;
      allocation.value = allocation.is(Op::NewArray) ? allocation[0]->value : -allocation.value;
      allocation.op = Op::VirtualObject;
      allocation.inputs = {};
      allocation.state = nullptr;
      allocation.virtual_states = {};
      allocation.block = nullptr;
    }
    graph_.settle();
  }

  Node* merged(Block& block, const std::vector<Values>& after, size_t value) {
    Values inputs;
    for (const Block* predecessor : block.predecessors)
      inputs.push_back(predecessor->id < block.id ? after[predecessor->id][value] : inputs[0]);
    if (!block.is_loop_header() && std::count(inputs.begin(), inputs.end(), inputs[0]) == std::ssize(inputs))
      return inputs[0];
    Node* phi = graph_.make(Op::Phi, inputs[0]->type, inputs);
    block.append(phi);
    return phi;
  }

  // Adds one for each replaced object that the state, or another virtual_state, names.
  std::span<Node*> virtual_states_for(const FrameState* state, std::span<Node*> earlier) {
    Values virtual_states(earlier.begin(), earlier.end());
    auto describe = [&](Node* value) {
      const Candidate* candidate = value != nullptr ? replaced(resolved(value)) : nullptr;
      if (candidate == nullptr) return;
      if (std::any_of(virtual_states.begin(), virtual_states.end(),
                      [&](const Node* virtual_state) { return (*virtual_state)[0] == candidate->allocation; }))
        return;
      Values inputs{candidate->allocation};
      const auto first = values_.begin() + static_cast<ptrdiff_t>(candidate->first_value);
      inputs.insert(inputs.end(), first, first + std::ssize(candidate->fields));
      virtual_states.push_back(graph_.make(Op::VirtualState, Type::Void, inputs));
      virtual_states.back()->fields = candidate->kept_fields;
    };
    for (; state != nullptr; state = state->caller) std::for_each(state->values.begin(), state->values.end(), describe);
    for (const Node* virtual_state : earlier)
      std::for_each(virtual_state->inputs.begin() + 1, virtual_state->inputs.end(), describe);
    return virtual_states.size() == earlier.size() ? earlier : graph_.copy<Node*>(virtual_states);
  }

  void visit(Block& block, Node* node) {
    if (const Candidate* made = replaced(node)) {
      for (size_t i = 0; i < made->fields.size(); ++i)
        values_[made->first_value + i] =
            node->is(Op::Box) ? resolved((*node)[i]) : graph_.constant(type_of(made->fields[i].type), 0);
      return;
    }
    const Candidate* candidate = node->inputs.empty() ? nullptr : replaced((*node)[0]);
    if (candidate == nullptr) {
      if (node->state != nullptr) node->virtual_states = virtual_states_for(node->state, node->virtual_states);
      return block.append(node);
    }
    if (node->is(Op::Lock) || node->is(Op::Unlock) || node->is(Op::Publish)) return;
    Node*& value = values_[candidate->first_value + field_number(*candidate, *offset_of(*node))];
    if (node->is(Op::Load)) {
      node->replacement = value;
      return;
    }
    value = resolved(node->inputs.back());
    if (value->type == Type::Int && node->memory_type != BasicType::Int && node->memory_type != BasicType::Boolean) {
      value = graph_.make(Op::Narrow, Type::Int, {value});
      value->memory_type = node->memory_type;
      block.append(value);
    }
    if (node->order == MemoryOrder::SequentiallyConsistent) {
      Node* fence = graph_.make(Op::Fence, Type::Void);
      fence->order = node->order;
      block.append(fence);
    }
  }

  Graph& graph_;
  std::vector<int> numbers_;
  std::vector<Candidate> candidates_;
  std::vector<const Candidate*> replaced_;
  size_t value_count_ = 0;
  Values values_;
};

}  // namespace

void replace_scalars(Graph& graph) {
  for (int round = 0; round < kMostRounds && ScalarReplacement(graph).run(); ++round) {
    remove_dead_code(graph);
    number_values(graph);
    remove_dead_code(graph);
  }
}

}  // namespace ijen::ir
