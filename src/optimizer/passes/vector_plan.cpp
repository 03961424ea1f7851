#include "optimizer/passes/vector_plan.h"

#include <algorithm>

#include "optimizer/passes/trend.h"

namespace ijen::ir {
namespace {

// Each of its steps gives false if the loop cannot be vectorized.
class VectorPlanner {
 public:
  explicit VectorPlanner(const MainLoopCandidate& candidate)
      : loop_(candidate.loop), plan_{candidate.loop, candidate.counted} {}

  std::optional<VectorPlan> run() {
    for (const Block* block : loop_.blocks) {
      if (!std::ranges::all_of(block->nodes, [this](Node* node) { return accept(*node); })) return std::nullopt;
    }
    for (size_t i = 0; i < loop_.header->phis.size(); ++i) {
      if (!Induction::of(loop_, loop_.header->phis[i])) plan_.reductions.push_back(i);
    }
    const bool has_work = plan_.has_stores || plan_.has_early_exits || !plan_.reductions.empty();
    if (!has_work || !find_direction() || !can_resume_after_fault()) return std::nullopt;
    for (StridedAccess& access : plan_.accesses) access.is_conditional = is_conditional(*access.node);
    return std::move(plan_);
  }

 private:
  bool accept(Node& node) {
    if (&node == plan_.counted.test || node.is(Op::Poll) || node.is(Op::Goto)) return true;
    if (node.lanes != 0) return false;
    if (node.is_load_or_store()) return accept_access(node);
    if (node.is(Op::KeepAlive)) return loop_.is_invariant(node[0]);  // The old loop follows, and keeps it alive.
    if (node.is(Op::Guard) || (node.is(Op::Branch) && loop_.is_left_from(*node.block))) {
      // The old loop does that iteration and its neighbours again, so they must not have stored anything yet.
      plan_.has_early_exits = true;
      return !plan_.has_stores;
    }
    return node.is_pure() || node.is(Op::Branch);
  }

  bool accept_access(Node& node) {
    const bool is_raw = node.addressing == Addressing::Raw;
    if (node.order != MemoryOrder::Plain || node.memory_type == BasicType::Reference) return false;
    if ((!is_raw && !node.is_element_access()) || !loop_.is_invariant(node[0])) return false;
    const std::optional<int64_t> stride = stride_of(loop_, node[1]);
    if (!stride) return false;
    StridedAccess access{&node, *stride, false};
    if (!is_raw) access.stride *= access.size();
    const bool may_stay = node.is(Op::Load) && !is_raw && loop_.always_runs(*node.block);
    if (std::abs(access.stride) != access.size() && (access.stride != 0 || !may_stay)) return false;
    // A fault resumes at the start of the body, which would repeat the store.
    if (node.state != nullptr && plan_.has_stores) return false;
    plan_.may_fault |= node.state != nullptr;
    plan_.has_stores |= node.is(Op::Store);
    plan_.accesses.push_back(access);
    return true;
  }

  bool find_direction() {
    auto any_stride = [this](auto is_so) { return std::ranges::any_of(plan_.accesses, is_so, &StridedAccess::stride); };
    plan_.descends = any_stride([](int64_t stride) { return stride < 0; });
    return !plan_.descends || !any_stride([](int64_t stride) { return stride > 0; });
  }

  bool can_resume_after_fault() const {
    // Before an exit, the vector loop reads further than the program would have. An array's bounds are checked for all
    // lanes, but an access by Unsafe may reach unmapped memory. It then needs a state with which to deoptimize.
    auto is_raw = [](const StridedAccess& access) { return access.node->addressing == Addressing::Raw; };
    auto is_unprotected = [&](const StridedAccess& access) { return is_raw(access) && access.node->state == nullptr; };
    if (plan_.has_early_exits && std::ranges::any_of(plan_.accesses, is_unprotected)) return false;
    // A reduction's total is known only at the start of a strip. Resuming there would repeat the stores since then.
    return !plan_.may_fault || !plan_.has_stores || plan_.reductions.empty();
  }

  // It does no harm to load what every iteration has touched anyway.
  bool is_conditional(const Node& node) const {
    if (loop_.always_runs(*node.block)) return false;
    return node.is(Op::Store) || std::ranges::none_of(plan_.accesses, [&](const StridedAccess& access) {
             const Node& other = *access.node;
             return other.block->dominates(node.block) && loop_.always_runs(*other.block) &&
                    other.memory_type == node.memory_type && std::ranges::equal(other.address(), node.address());
           });
  }

  const Loop& loop_;
  VectorPlan plan_;
};

}  // namespace

std::optional<VectorPlan> VectorPlan::of(const MainLoopCandidate& candidate) { return VectorPlanner(candidate).run(); }

const StridedAccess& VectorPlan::access_of(const Node& node) const {
  return *std::ranges::find(accesses, &node, &StridedAccess::node);
}

Node* recompute(Graph& graph, const Loop& loop, Node* value, std::span<Node* const> values, AddNode add) {
  if (loop.is_invariant(value)) return value;
  if (value->is(Op::Phi)) return values[std::ranges::find(loop.header->phis, value) - loop.header->phis.begin()];
  Node* copy = graph.clone(*value);
  for (Node*& input : copy->inputs) input = recompute(graph, loop, input, values, add);
  return add(copy);
}

}  // namespace ijen::ir
