// Gives a counted loop a main loop (main_loop.h) in which each iteration is one lane of a vector.
//
//   for (i = 0; i < n; i++) a[i] = b[i] + 1;     gets a main loop of     a[i .. i+7] = b[i .. i+7] + [1, 1, ...]
//
// That changes the order of the accesses, and of the terms of a sum. It is sound because overlaps.h and vector_body.h
// accept a loop only where neither can show. If any lane would leave the loop early or fail a guard, the old loop takes
// over before those iterations have had any effect.
//
// A store that straddles two cache lines is slow. So where masks are cheap, a long loop starts with as many lanes as
// bring its store to the start of a vector in memory, and ends with as many as are left.
#include <algorithm>
#include <bit>

#include "machine/cpu.h"
#include "optimizer/passes/overlaps.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/preheader.h"
#include "optimizer/passes/vector_body.h"

namespace ijen::ir {
namespace {

constexpr double kFewestIterationsToVectorize = 10;
constexpr int kFewestLanes = 4, kMostVectorsAtOnce = 4, kMostNodesAtOnce = 64;
// The second stage does this share of the first one's iterations at once.
constexpr int kStageRatio = 8;

// What has come of translating the body once, without adding any node.
struct Trial {
  int lanes;
  int node_count = 0;
  std::vector<Op> reductions = {};
};

std::optional<Trial> try_lanes(Graph& graph, const VectorPlan& plan, int lanes, bool is_masked = false) {
  if (!may_be_apart(plan, lanes)) return std::nullopt;
  Trial trial{lanes};
  auto count = [&](Node* node) {
    if (node->lanes != 0 && !node->is(Op::Broadcast)) ++trial.node_count;
    return node;
  };
  auto ignore = [](Node* /*mask_bits*/) {};
  LaneBuilder builder(graph, count);
  Node* active = is_masked ? builder.constant({BasicType::Byte, lanes}, -1) : nullptr;
  const VectorBody::Setting setting{lanes, plan.loop.header->phis, 0, nullptr, active, count, ignore};
  VectorBody body(graph, plan, builder, setting);
  body.write_effects();
  for (const size_t number : plan.reductions) {
    const Node& phi = *plan.loop.header->phis[number];
    if (phi.type == Type::Ref || phi.type == Type::Vector) return std::nullopt;
    const auto [op, total] = body.accumulate(phi, builder.constant({lane_type_for(phi.type), lanes}, 0));
    trial.reductions.push_back(op);
  }
  return builder.has_failed() ? std::nullopt : std::optional(trial);
}

// One loop, whose body is several vectors' iterations in a row. Each of those has its own totals, so that it need not
// wait for the one before.
class Stage {
 public:
  Stage(Graph& graph, const VectorPlan& plan, MainLoop& main, const Trial& trial, int vectors)
      : graph_(graph),
        plan_(plan),
        main_(main),
        trial_(trial),
        vectors_(vectors),
        phis_(plan.loop.header->phis),
        builder_(graph, [&main](Node* node) { return main.add(node); }) {}

  void write() {
    main_.begin_stage(trial_.lanes * vectors_);
    const Node* strip_start = poll_with(graph_, plan_.loop, main_.values());
    start_totals();
    main_.begin_body();
    for (int vector = 0; vector < vectors_; ++vector) write_vector(vector, strip_start);
    main_.values() = values_after(graph_.long_constant(trial_.lanes * vectors_));
    main_.end_body();
    collect_totals();
    main_.end_stage();
    require(!builder_.has_failed(), "a loop that has passed its trial cannot be vectorized");
  }

  void write_aligning_step(const StridedAccess& store) {
    main_.begin_step(trial_.lanes);
    const Node& node = *store.node;
    auto compute = [this](Op op, Node* a, int64_t b) {
      return main_.add(op, Type::Long, {a, graph_.long_constant(b)});
    };
    Node* offset = recompute(graph_, plan_.loop, node[1], main_.values(), [this](Node* one) { return main_.add(one); });
    if (node.is_element_access()) offset = compute(Op::Mul, main_.add(Op::Convert, Type::Long, {offset}), store.size());
    // The array may move later, which would only cost time.
    if (!node[0]->is_constant())
      offset = main_.add(Op::Add, Type::Long, {offset, main_.add(Op::Address, Type::Long, {node[0]})});
    Node* ahead = main_.add(Op::Neg, Type::Long, {compute(Op::Add, offset, node.value)});
    write_first_lanes(compute(Op::Div, compute(Op::And, ahead, trial_.lanes * store.size() - 1), store.size()));
    main_.end_step();
  }

  void write_last_step() {
    write_first_lanes(main_.begin_step(1));
    main_.end_step();
  }

 private:
  // The count is a Long, and less than the number of lanes.
  void write_first_lanes(Node* count) {
    const LaneShape bytes{BasicType::Byte, trial_.lanes};
    Node* numbers = builder_.lane_numbers(bytes);
    write_vector(0, nullptr, builder_.compare(Relation::Below, numbers, builder_.broadcast(bytes, count)));
    main_.values() = values_after(count);
  }

  Node*& total(int vector, size_t reduction) {
    return main_.values()[phis_.size() + vector * plan_.reductions.size() + reduction];
  }

  void start_totals() {
    for (int vector = 0; vector < vectors_; ++vector) {
      for (size_t i = 0; i < plan_.reductions.size(); ++i) {
        const LaneShape shape{lane_type_for(phis_[plan_.reductions[i]]->type), trial_.lanes};
        main_.values().push_back(builder_.identity(trial_.reductions[i], shape));
      }
    }
  }

  void collect_totals() {
    for (size_t i = 0; i < plan_.reductions.size(); ++i) {
      const Op op = trial_.reductions[i];
      Node* lanes = total(0, i);
      for (int vector = 1; vector < vectors_; ++vector) lanes = builder_.binary(op, lanes, total(vector, i));
      Node*& value = main_.values()[plan_.reductions[i]];
      value = main_.add(op, value->type, {value, builder_.reduce(op, lanes)});
    }
    main_.values().resize(phis_.size());
  }

  // With the induction variables moved on by so many iterations.
  std::vector<Node*> values_after(Node* iterations) {
    std::vector<Node*> values = main_.values();
    for (size_t i = 0; i < phis_.size(); ++i) {
      const std::optional<Induction> induction = Induction::of(plan_.loop, phis_[i]);
      if (!induction) continue;
      const Type type = phis_[i]->type;
      Node* count = type == Type::Long ? iterations : main_.add(Op::Convert, type, {iterations});
      Node* change = main_.add(Op::Mul, type, {induction->amount, count});
      values[i] = main_.add(induction->is_subtracted ? Op::Sub : Op::Add, type, {values[i], change});
    }
    return values;
  }

  void write_vector(int vector, const Node* strip_start, Node* active = nullptr) {
    const int iterations_before = vector * trial_.lanes;
    const Node* resume = strip_start;
    if (plan_.may_fault && plan_.has_stores)
      resume = poll_with(graph_, plan_.loop, values_after(graph_.long_constant(iterations_before)));
    auto add_scalar = [this](Node* node) { return main_.add(node); };
    auto leave_if_any = [this](Node* mask_bits) {
      main_.leave_unless(Relation::Eq, mask_bits, graph_.long_constant(0), [this] { collect_totals(); });
    };
    const std::vector<Node*> values = main_.values();
    const VectorBody::Setting setting{trial_.lanes, values,     iterations_before, resume,
                                      active,       add_scalar, leave_if_any};
    VectorBody body(graph_, plan_, builder_, setting);
    body.write_effects();
    for (size_t i = 0; i < plan_.reductions.size(); ++i)
      total(vector, i) = body.accumulate(*phis_[plan_.reductions[i]], total(vector, i)).lanes;
  }

  Graph& graph_;
  const VectorPlan& plan_;
  MainLoop& main_;
  const Trial& trial_;
  const int vectors_;
  const std::vector<Node*>& phis_;
  LaneBuilder builder_;
};

std::optional<Trial> find_most_lanes(Graph& graph, const VectorPlan& plan, int most) {
  for (const StridedAccess& access : plan.accesses) most = std::min(most, cpu().vector_size / access.size());
  for (int lanes = std::min<int>(most, cpu().vector_size); lanes >= kFewestLanes; lanes /= 2) {
    if (std::optional<Trial> trial = try_lanes(graph, plan, lanes)) return trial;
  }
  return std::nullopt;
}

// The store that the loop should be aligned to, or null.
const StridedAccess* store_to_align(Graph& graph, const VectorPlan& plan, const Trial& trial, double usual_iterations) {
  constexpr int kCacheLine = 64, kFewestVectorsToAlign = 8;
  if (!plan.has_stores || plan.descends || plan.has_early_exits || !plan.reductions.empty()) return nullptr;
  const StridedAccess& store =
      *std::ranges::find(plan.accesses, Op::Store, [](const StridedAccess& one) { return one.node->op; });
  const bool pays = trial.lanes * store.size() == kCacheLine && usual_iterations >= kFewestVectorsToAlign * trial.lanes;
  return pays && try_lanes(graph, plan, trial.lanes, true) ? &store : nullptr;
}

bool vectorize(Graph& graph, const MainLoopCandidate& candidate) {
  const std::optional<VectorPlan> plan = VectorPlan::of(candidate);
  if (!plan) return false;
  // A loop of the usual length should spend most of its iterations in the first stage.
  const auto most_at_once = static_cast<int>(std::bit_floor(static_cast<unsigned>(candidate.usual_iterations / 2)));
  const std::optional<Trial> first = find_most_lanes(graph, *plan, most_at_once);
  if (!first) return false;
  const int most_vectors =
      std::min({kMostVectorsAtOnce, most_at_once / first->lanes, kMostNodesAtOnce / std::max(first->node_count, 1)});
  const int vectors = plan->has_early_exits ? 1 : static_cast<int>(std::bit_floor<unsigned>(std::max(most_vectors, 1)));

  MainLoop main(graph, candidate);
  test_for_overlaps(graph, *plan, first->lanes, main);
  const StridedAccess* aligned = store_to_align(graph, *plan, *first, candidate.usual_iterations);
  Stage single(graph, *plan, main, *first, 1);
  if (aligned != nullptr) single.write_aligning_step(*aligned);
  Stage(graph, *plan, main, *first, vectors).write();
  const int at_once = first->lanes * vectors;
  if (aligned != nullptr) {
    if (vectors > 1) single.write();
    single.write_last_step();
  } else if (at_once >= kFewestLanes * 4) {
    const int lanes = std::clamp(at_once / kStageRatio, kFewestLanes, first->lanes);
    if (const std::optional<Trial> second = try_lanes(graph, *plan, lanes))
      Stage(graph, *plan, main, *second, 1).write();
  }
  main.finish();
  return true;
}

}  // namespace

bool vectorize_loops(Graph& graph) {
  if (cpu().vector_size == 0) return false;
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<MainLoopCandidate> candidate = MainLoopCandidate::of(loop, kFewestIterationsToVectorize);
    if (candidate) changed |= vectorize(graph, *candidate);
  }
  if (changed) graph.analyze();
  return changed;
}

}  // namespace ijen::ir
