// Gives a counted loop without branches a main loop (main_loop.h) in which each iteration is one lane of a vector.
//
//   for (i = 0; i < n; i++) a[i] = b[i] + 1;     gets a main loop of     a[i .. i+7] = b[i .. i+7] + [1, 1, ...]
//
// That changes the order of the accesses, and of the terms of a sum. It is sound because vector_plan.h accepts a loop
// only where neither can show. If that depends on two arrays being different ones, they are compared as the loop
// starts.
#include "machine/cpu.h"
#include "optimizer/passes/main_loop.h"
#include "optimizer/passes/passes.h"
#include "optimizer/passes/vector_plan.h"

namespace ijen::ir {
namespace {

constexpr double kFewestIterationsToVectorize = 10;

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const MainLoopCandidate& candidate, const VectorPlan& plan)
      : graph_(graph),
        old_counter_(candidate.counted.counter),
        plan_(plan),
        main_(graph, candidate, plan.lanes, plan.must_differ) {}

  // No vector lives across the poll between two strips, so each strip makes its own.
  void run() {
    start_strip();
    main_.begin_body();
    write_body();
    main_.end_body();
    end_strip();
    main_.finish();
  }

 private:
  Node* add_vector(Op op, BasicType lane_type, std::initializer_list<Node*> inputs, Type type = Type::Vector) {
    Node* node = graph_.make(op, type, inputs);
    node->lane_type = lane_type;
    node->lanes = plan_.lanes;
    return main_.add(node);
  }

  Node* broadcast(Node* scalar) { return add_vector(Op::Broadcast, plan_.lane_type_of(scalar), {scalar}); }

  void start_strip() {
    for (Node* invariant : plan_.invariants) vectors_[invariant] = broadcast(invariant);
    for (const Node* node : plan_.body) fixed_operands_[node] = make_fixed_operand(*node);
    if (plan_.uses_counter) lane_numbers_ = add_vector(Op::LaneNumbers, BasicType::Int, {});
    for (const Reduction& reduction : plan_.reductions) {
      Node*& value = main_.value_of_phi(reduction.phi_number);
      totals_before_strip_.push_back(value);
      // For the other operations, it does no harm that the total so far is in every lane.
      const bool starts_at_zero = reduction.op == Op::Add || reduction.op == Op::Xor;
      value = broadcast(starts_at_zero ? graph_.constant(value->type, 0) : value);
    }
  }

  // The operand that write_operation() needs for the node and that does not change, or null.
  Node* make_fixed_operand(const Node& node) {
    const int64_t sign_bit = is_wide(node.type) ? INT64_MIN : INT32_MIN;
    if (node.is(Op::Abs)) return broadcast(graph_.constant(node.type, ~sign_bit));
    if (node.is(Op::Neg)) return broadcast(graph_.constant(node.type, is_floating(node.type) ? sign_bit : 0));
    if (!is_shift(node.op)) return nullptr;
    if (node[1]->is_constant()) return node[1];
    // Unlike Java's shifts, those of vectors do not take their count modulo the width.
    Node* count = main_.add(Op::And, Type::Int, {node[1], graph_.int_constant(bits_in(node.type) - 1)});
    return broadcast(is_wide(node.type) ? main_.add(Op::Convert, Type::Long, {count}) : count);
  }

  void write_body() {
    if (plan_.uses_counter)
      vectors_[old_counter_] = add_vector(Op::Add, BasicType::Int, {broadcast(main_.counter()), lane_numbers_});
    for (const Node* node : plan_.body) vectors_[node] = node->is_pure() ? write_operation(*node) : write_access(*node);
    for (const Reduction& reduction : plan_.reductions) {
      Node*& value = main_.value_of_phi(reduction.phi_number);
      for (const Reduction::Term& term : reduction.terms)
        value = add_vector(term.op, value->lane_type, {value, vectors_[term.value]});
    }
    main_.counter() = main_.add(Op::Add, Type::Int, {main_.counter(), graph_.int_constant(plan_.lanes)});
  }

  Node* write_access(const Node& access) {
    const IndexForm form = index_form_of(access, old_counter_);
    Node* index = main_.counter();
    if (form.second != nullptr) index = main_.add(Op::Add, Type::Int, {index, form.second});
    index = main_.add(Op::Add, Type::Int, {index, graph_.constant(Type::Int, form.constant)});

    Node* array = access[0];
    Node* vector_access = nullptr;
    if (access.is(Op::Load)) {
      vector_access = add_vector(Op::Load, plan_.lane_type_of(&access), {array, index});
    } else {
      const Node* stored = access[2];
      vector_access = add_vector(Op::Store, plan_.lane_type_of(stored), {array, index, vectors_[stored]}, Type::Void);
    }
    vector_access->addressing = access.addressing;
    vector_access->memory_type = access.memory_type;
    vector_access->alias = access.alias;
    vector_access->value = access.value;
    return vector_access;
  }

  Node* write_operation(const Node& node) {
    const BasicType lane_type = plan_.lane_type_of(&node);
    Node* a = vectors_[node[0]];
    Node* fixed = fixed_operands_[&node];
    switch (node.op) {
      case Op::Neg:
        if (is_floating(node.type)) return add_vector(Op::Xor, lane_type, {a, fixed});  // Flips the sign bit.
        return add_vector(Op::Sub, lane_type, {fixed, a});
      case Op::Abs: return add_vector(Op::And, lane_type, {a, fixed});  // Clears the sign bit.
      case Op::Shl:
      case Op::Shr:
      case Op::Ushr: return add_vector(node.op, lane_type, {a, fixed});
      case Op::Sqrt:
      case Op::Convert: return add_vector(node.op, lane_type, {a});
      case Op::Narrow: return plan_.narrow_type ? a : write_narrowing(a, node.memory_type);
      default: return add_vector(node.op, lane_type, {a, vectors_[node[1]]});
    }
  }

  // Shifts the high bits of each int out, and then shifts in the sign or zeroes.
  Node* write_narrowing(Node* ints, BasicType type) {
    Node* high_bits = graph_.int_constant(bits_in(Type::Int) - 8 * size_in_bytes(type));
    Node* shifted = add_vector(Op::Shl, BasicType::Int, {ints, high_bits});
    return add_vector(type == BasicType::Char ? Op::Ushr : Op::Shr, BasicType::Int, {shifted, high_bits});
  }

  void end_strip() {
    for (size_t i = 0; i < plan_.reductions.size(); ++i) {
      const Reduction& reduction = plan_.reductions[i];
      Node* before = totals_before_strip_[i];
      Node*& value = main_.value_of_phi(reduction.phi_number);
      Node* of_strip = add_vector(Op::Reduce, value->lane_type, {value}, before->type);
      of_strip->value = static_cast<int64_t>(reduction.op);
      value = main_.add(reduction.op, before->type, {before, of_strip});
    }
    main_.add(Op::EndVectors, Type::Void, {});
  }

  Graph& graph_;
  const Node* old_counter_;
  const VectorPlan& plan_;
  MainLoop main_;
  // Both are by the old loop's node.
  std::unordered_map<const Node*, Node*> vectors_;
  std::unordered_map<const Node*, Node*> fixed_operands_;
  Node* lane_numbers_ = nullptr;
  std::vector<Node*> totals_before_strip_;  // By reduction.
};

}  // namespace

void vectorize_loops(Graph& graph) {
  if (!cpu().has_vectors) return;
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<MainLoopCandidate> candidate = MainLoopCandidate::of(loop, kFewestIterationsToVectorize);
    if (!candidate) continue;
    const std::optional<VectorPlan> plan = VectorPlan::of(*candidate);
    if (!plan) continue;
    Vectorizer(graph, *candidate, *plan).run();
    changed = true;
  }
  if (changed) graph.analyze();
}

}  // namespace ijen::ir
