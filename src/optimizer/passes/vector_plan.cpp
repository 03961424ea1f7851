#include "optimizer/passes/vector_plan.h"

#include <algorithm>
#include <unordered_set>

namespace ijen::ir {
namespace {

constexpr int kVectorSize = 32;  // In bytes.
constexpr size_t kMostArraysCompared = 6;

bool is_widened_int(const Node* node) {
  if (node->is_constant()) return node->value == static_cast<int32_t>(node->value);
  return node->is(Op::Convert) && node->input(0)->type == Type::Int;
}

// A sum may also subtract.
Op reduction_op_of(const Node* node) { return node->is(Op::Sub) ? Op::Add : node->op; }

// Lanes are combined in another order than iterations are, which would show in floating point.
bool can_reduce(Op op, Type type) {
  if (op == Op::Min || op == Op::Max) return type == Type::Int;
  return (op == Op::Add || op == Op::And || op == Op::Or || op == Op::Xor) && !is_floating(type);
}

// Follows the phi's next value back to the phi. Each link of that chain adds one term.
std::optional<Reduction> find_reduction(const Loop& loop, size_t phi_number) {
  const Node* phi = loop.header->phis[phi_number];
  const Node* link = phi->input(1);
  Reduction reduction{phi_number, reduction_op_of(link)};
  if (!can_reduce(reduction.op, phi->type)) return std::nullopt;
  while (link != phi) {
    if (reduction_op_of(link) != reduction.op || loop.is_invariant(link)) return std::nullopt;
    Node* so_far = link->input(0);
    Node* term = link->input(1);
    if (term == phi && !link->is(Op::Sub)) std::swap(so_far, term);
    reduction.terms.push_back({link->op, term});
    link = so_far;
  }
  return reduction;
}

bool works_in_any_lanes(Op op) {
  return op == Op::Add || op == Op::Sub || op == Op::Neg || op == Op::And || op == Op::Or || op == Op::Xor;
}

// Narrow lanes drop the high bits of each value, so they serve only operations whose low bits do not depend on those.
bool works_in_narrow_lanes(const Node& node, BasicType lane_type) {
  if (works_in_any_lanes(node.op)) return true;
  switch (node.op) {
    case Op::Mul: return lane_type != BasicType::Byte;  // There is no such instruction for bytes.
    case Op::Narrow: return size_in_bytes(node.memory_type) >= size_in_bytes(lane_type);
    default: return false;
  }
}

// These are the operations that AVX2 has, or that take only a few of its instructions.
bool works_in_full_lanes(const Node& node, const Loop& loop) {
  if (works_in_any_lanes(node.op)) return true;
  switch (node.op) {
    case Op::Narrow: return true;
    case Op::Mul: return node.type != Type::Long || (is_widened_int(node[0]) && is_widened_int(node[1]));
    case Op::Div:
    case Op::Abs:
    case Op::Sqrt: return is_floating(node.type);
    case Op::Min:
    case Op::Max: return node.type == Type::Int;
    case Op::Shl:
    case Op::Ushr: return loop.is_invariant(node[1]);
    case Op::Shr: return loop.is_invariant(node[1]) && node.type == Type::Int;
    case Op::Convert: return is_floating(node[0]->type) == is_floating(node.type) || node[0]->type == Type::Int;
    default: return false;
  }
}

// Each of its steps gives false if the loop cannot be vectorized.
class VectorPlanner {
 public:
  explicit VectorPlanner(const MainLoopCandidate& candidate) : loop_(candidate.loop), counted_(candidate.counted) {}

  std::optional<VectorPlan> run() {
    if (counted_.step != 1 || counted_.counter->type != Type::Int) return std::nullopt;
    const bool is_possible = collect_body() && find_reductions() && choose_lanes() && find_conflicts();
    if (!is_possible) return std::nullopt;
    return std::move(plan_);
  }

 private:
  // Any branch, guard or call rules the loop out, and so does an ordered access.
  bool collect_body() {
    for (const Block* block : loop_.blocks) {
      for (Node* node : block->nodes) {
        if (node == counted_.test || node->is(Op::Poll) || node->is(Op::Goto)) continue;
        if ((!node->is_pure() && !node->is_load_or_store()) || node->clobbers_memory()) return false;
        plan_.body.push_back(node);
        if (node->is(Op::Store)) stores_.push_back(node);
      }
    }
    return true;
  }

  // Every phi but the counter must be one.
  bool find_reductions() {
    for (size_t i = 0; i < loop_.header->phis.size(); ++i) {
      if (loop_.header->phis[i] == counted_.counter) continue;
      std::optional<Reduction> reduction = find_reduction(loop_, i);
      if (!reduction) return false;
      plan_.reductions.push_back(std::move(*reduction));
    }
    return !stores_.empty() || !plan_.reductions.empty();
  }

  // Narrow lanes are tried first, since more of them fit in a vector.
  bool choose_lanes() {
    if (plan_.reductions.empty()) {
      const int size = size_in_bytes(stores_[0]->memory_type);
      if (size == 1 && try_lanes(BasicType::Byte)) return true;
      if (size == 2 && try_lanes(BasicType::Short)) return true;
    }
    return try_lanes(std::nullopt);
  }

  bool try_lanes(std::optional<BasicType> narrow_type) {
    plan_.narrow_type = narrow_type;
    plan_.invariants.clear();
    plan_.uses_counter = false;
    plan_.lanes = kVectorSize;
    needed_.clear();
    for (Node* store : stores_) {
      needed_.insert(store);
      if (!can_access(*store) || !need_as_vector(store->inputs.back())) return false;
    }
    for (const Reduction& reduction : plan_.reductions) {
      for (const Reduction::Term& term : reduction.terms) {
        if (!need_as_vector(term.value)) return false;
      }
    }
    std::erase_if(plan_.body, [this](const Node* node) { return !needed_.contains(node); });
    return true;
  }

  // Adds the node to the plan, with all that it is computed from. The widest of them decides the number of lanes.
  bool need_as_vector(Node* node) {
    const bool is_new = needed_.insert(node).second;
    if (!is_new) return true;
    if (node->type == Type::Ref || (plan_.narrow_type && node->type != Type::Int)) return false;
    plan_.lanes = std::min(plan_.lanes, kVectorSize / size_in_bytes(plan_.lane_type_of(node)));
    if (node == counted_.counter) {
      plan_.uses_counter = true;
      return !plan_.narrow_type;
    }
    if (loop_.is_invariant(node)) {
      plan_.invariants.push_back(node);
      return true;
    }
    if (node->is(Op::Load)) return can_access(*node);
    const bool has_instruction =
        plan_.narrow_type ? works_in_narrow_lanes(*node, *plan_.narrow_type) : works_in_full_lanes(*node, loop_);
    if (!has_instruction) return false;
    if (is_shift(node->op)) return need_as_vector(node->input(0));  // The count is the same for all lanes.
    return std::ranges::all_of(node->inputs, [this](Node* input) { return need_as_vector(input); });
  }

  // It must be a[counter + invariant], in one array of numbers.
  bool can_access(const Node& access) const {
    if (!access.is_element_access() || access.memory_type == BasicType::Reference) return false;
    if (plan_.narrow_type && size_in_bytes(access.memory_type) != size_in_bytes(*plan_.narrow_type)) return false;
    const IndexForm index = index_form_of(access, counted_.counter);
    return loop_.is_invariant(access[0]) && index.first == counted_.counter &&
           (index.second == nullptr || loop_.is_invariant(index.second));
  }

  // In the vector loop, all lanes of the earlier access come before any lane of the later. That shows only if the later
  // access touches an element which the earlier one touches a few iterations afterwards, as in a[i + 1] = a[i].
  bool conflict_in_one_array(const Node& earlier, const Node& later) const {
    if (earlier.alias != later.alias || (earlier.is(Op::Load) && later.is(Op::Load))) return false;
    const IndexForm earlier_index = index_form_of(earlier, counted_.counter);
    const IndexForm later_index = index_form_of(later, counted_.counter);
    if (earlier.memory_type != later.memory_type || earlier_index.second != later_index.second) return true;
    const int64_t iterations_apart = later_index.constant - earlier_index.constant;
    return iterations_apart > 0 && iterations_apart < plan_.lanes;
  }

  bool find_conflicts() {
    std::vector<const Node*> earlier_accesses;
    for (const Node* later : plan_.body) {
      if (!later->is_load_or_store()) continue;
      for (const Node* earlier : earlier_accesses) {
        if (!conflict_in_one_array(*earlier, *later)) continue;
        if (earlier->input(0) == later->input(0)) return false;
        require_different(earlier->input(0), later->input(0));
      }
      earlier_accesses.push_back(later);
    }
    return plan_.must_differ.size() <= kMostArraysCompared;
  }

  void require_different(Node* a, Node* b) {
    const MainLoop::Pair pair = a->id < b->id ? std::pair(a, b) : std::pair(b, a);
    if (std::ranges::find(plan_.must_differ, pair) == plan_.must_differ.end()) plan_.must_differ.push_back(pair);
  }

  const Loop& loop_;
  const CountedLoop& counted_;
  VectorPlan plan_;
  std::vector<Node*> stores_;
  std::unordered_set<const Node*> needed_;
};

}  // namespace

std::optional<VectorPlan> VectorPlan::of(const MainLoopCandidate& candidate) { return VectorPlanner(candidate).run(); }

BasicType VectorPlan::lane_type_of(const Node* node) const {
  if (narrow_type) return *narrow_type;
  switch (node->type) {
    case Type::Int: return BasicType::Int;
    case Type::Long: return BasicType::Long;
    case Type::Float: return BasicType::Float;
    case Type::Double: return BasicType::Double;
    default: return BasicType::Void;
  }
}

IndexForm index_form_of(const Node& access, const Node* counter) {
  IndexForm form = IndexForm::of(access[1]);
  if (form.second == counter) std::swap(form.first, form.second);
  return form;
}

}  // namespace ijen::ir
