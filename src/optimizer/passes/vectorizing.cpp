// Gives a counted loop without branches a main loop in which each round is one lane of AVX2.
//
// Only integers are reduced, since the order of floating-point operations shows. Two arrays that would have to differ
// for the order of accesses not to show are compared as the loop starts.
#include <algorithm>
#include <unordered_set>

#include "machine/cpu.h"
#include "optimizer/passes/main_loop.h"
#include "optimizer/passes/passes.h"

namespace ijen::ir {
namespace {

constexpr int kVectorSize = 32;
constexpr double kFewestRoundsToVectorize = 10;

BasicType natural_lane_type(Type type) {
  constexpr BasicType kTypes[] = {BasicType::Void,  BasicType::Int,    BasicType::Long,
                                  BasicType::Float, BasicType::Double, BasicType::Reference};
  return kTypes[static_cast<int>(type)];
}

bool is_widened_int(const Node* node) {
  return node->is(Op::Constant) ? node->value == static_cast<int32_t>(node->value)
                                : node->is(Op::Convert) && (*node)[0]->type == Type::Int;
}

class Vectorizer {
 public:
  Vectorizer(Graph& graph, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), loop_(loop), counted_(counted) {}

  bool run() {
    if (counted_.step != 1 || !find_roots()) return false;
    // In a loop that stores only bytes or shorts, the low bits of each operation are often all that count.
    const bool stores_narrow = reductions_.empty() && size_shift(stores_[0]->memory_type) < size_shift(BasicType::Int);
    if (stores_narrow) narrow_type_ = size_shift(stores_[0]->memory_type) == 0 ? BasicType::Byte : BasicType::Short;
    if (stores_narrow && !find_needed()) narrow_type_ = BasicType::Void;
    if ((narrow_type_ == BasicType::Void && !find_needed()) || !find_conflicts()) return false;
    write();
    return true;
  }

 private:
  // The phi, with each term applied by the node beside it.
  struct Reduction {
    size_t phi_number;
    Op op;
    std::vector<std::pair<Op, Node*>> terms = {};
  };

  bool find_roots() {
    for (const Block* block : loop_.blocks) {
      for (Node* node : block->nodes) {
        if (node == counted_.test || node->is(Op::Poll) || node->is(Op::Goto)) continue;
        if ((node->effect() != Effect::Pure && !node->is(Op::Load) && !node->is(Op::Store)) || node->clobbers_memory())
          return false;
        body_.push_back(node);
        if (node->is(Op::Store)) stores_.push_back(node);
      }
    }
    for (size_t i = 0; i < loop_.header->phis.size(); ++i) {
      if (loop_.header->phis[i] != counted_.counter && !find_reduction(i)) return false;
    }
    return !stores_.empty() || !reductions_.empty();
  }

  bool find_reduction(size_t phi_number) {
    const Node* phi = loop_.header->phis[phi_number];
    auto family_of = [](const Node* node) { return node->is(Op::Sub) ? Op::Add : node->op; };
    Reduction& reduction = reductions_.emplace_back(Reduction{phi_number, family_of((*phi)[1])});
    const Op op = reduction.op;
    const bool commutes = op == Op::Add || op == Op::And || op == Op::Or || op == Op::Xor ||
                          ((op == Op::Min || op == Op::Max) && phi->type == Type::Int);
    if (!commutes || is_floating(phi->type)) return false;
    for (const Node* link = (*phi)[1]; link != phi;) {
      if (family_of(link) != op || loop_.is_invariant(link)) return false;
      const size_t onward = (*link)[1] == phi && !link->is(Op::Sub) ? 1 : 0;
      reduction.terms.emplace_back(link->op, (*link)[1 - onward]);
      link = (*link)[onward];
    }
    return true;
  }

  BasicType lane_type_of(const Node* node) const {
    return narrow_type_ != BasicType::Void ? narrow_type_ : natural_lane_type(node->type);
  }

  bool can_access(const Node& access) const {
    if (access.addressing != Addressing::Element || access.memory_type == BasicType::Reference ||
        !loop_.is_invariant(access[0]))
      return false;
    if (narrow_type_ != BasicType::Void && size_shift(access.memory_type) != size_shift(narrow_type_)) return false;
    const IndexForm form = form_of(access);
    return form.first == counted_.counter && (form.second == nullptr || loop_.is_invariant(form.second));
  }

  IndexForm form_of(const Node& access) const {
    IndexForm form = IndexForm::of(access[1]);
    if (form.second == counted_.counter) std::swap(form.first, form.second);
    return form;
  }

  bool has_instruction(const Node& node) const {
    const bool is_wide_mode = narrow_type_ == BasicType::Void;
    const Type type = node.type;
    switch (node.op) {
      case Op::Add:
      case Op::Sub:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Neg: return true;
      case Op::Mul:
        return type == Type::Long ? is_widened_int(node[0]) && is_widened_int(node[1])
                                  : narrow_type_ != BasicType::Byte;
      case Op::Narrow: return is_wide_mode || size_shift(node.memory_type) >= size_shift(narrow_type_);
      case Op::Div:
      case Op::Abs:
      case Op::Sqrt: return is_floating(type);
      case Op::Min:
      case Op::Max: return is_wide_mode && type == Type::Int;
      case Op::Shl:
      case Op::Shr:
      case Op::Ushr: return is_wide_mode && loop_.is_invariant(node[1]) && (type == Type::Int || !node.is(Op::Shr));
      case Op::Convert:
        return is_wide_mode && (is_floating(node[0]->type) == is_floating(type) || node[0]->type == Type::Int);
      default: return false;
    }
  }

  static bool is_shift(const Node& node) { return node.op >= Op::Shl && node.op <= Op::Ushr; }

  bool need(Node* node) {
    if (!needed_.insert(node).second) return true;
    if (narrow_type_ != BasicType::Void && node->type != Type::Int) return false;
    lanes_ = std::min<int>(lanes_, kVectorSize >> size_shift(lane_type_of(node)));
    if (loop_.is_invariant(node) || node == counted_.counter) {
      node == counted_.counter ? void(uses_counter_ = true) : invariants_.push_back(node);
      return node != counted_.counter || narrow_type_ == BasicType::Void;
    }
    if (node->is(Op::Load)) return can_access(*node);
    const std::span<Node*> operands = node->inputs.first(is_shift(*node) ? 1 : node->inputs.size());
    return has_instruction(*node) &&
           std::all_of(operands.begin(), operands.end(), [&](Node* input) { return need(input); });
  }

  bool find_needed() {
    needed_.clear();
    invariants_.clear();
    uses_counter_ = false;
    lanes_ = kVectorSize;
    for (Node* store : stores_) {
      needed_.insert(store);
      if (!can_access(*store) || !need(store->inputs.back())) return false;
    }
    return std::all_of(reductions_.begin(), reductions_.end(), [&](const Reduction& reduction) {
      return std::all_of(reduction.terms.begin(), reduction.terms.end(),
                         [&](const auto& term) { return need(term.second); });
    });
  }

  // All lanes of the earlier access come before any of the later. That is harmless unless a later round's earlier
  // access touches what this round's later one does.
  bool find_conflicts() {
    constexpr size_t kMostComparisons = 6;
    std::vector<const Node*> accesses;
    std::copy_if(body_.begin(), body_.end(), std::back_inserter(accesses),
                 [&](const Node* node) { return node->effect() != Effect::Pure && needed_.contains(node); });
    for (auto later = accesses.begin(); later != accesses.end(); ++later) {
      for (auto earlier = accesses.begin(); earlier != later; ++earlier) {
        const Node& a = **earlier;
        const Node& b = **later;
        if (a.alias != b.alias || (a.is(Op::Load) && b.is(Op::Load))) continue;
        const int64_t lead = form_of(a).constant - form_of(b).constant;
        if (a.memory_type == b.memory_type && form_of(a).second == form_of(b).second && (lead >= 0 || lead <= -lanes_))
          continue;
        if (a[0] == b[0]) return false;
        const MainLoop::Pair pair = a[0]->id < b[0]->id ? std::pair(a[0], b[0]) : std::pair(b[0], a[0]);
        if (std::find(must_differ_.begin(), must_differ_.end(), pair) == must_differ_.end())
          must_differ_.push_back(pair);
      }
    }
    return must_differ_.size() <= kMostComparisons;
  }

  Node* add(Op op, BasicType lane_type, std::initializer_list<Node*> inputs, Type type = Type::Vector) {
    Node* node = graph_.make(op, type, inputs);
    node->lane_type = lane_type;
    node->lanes = lanes_;
    return main_->add(node);
  }

  // What a node needs besides its operands, made before the loop.
  Node* extra_operand(const Node& node) {
    const BasicType lane_type = lane_type_of(&node);
    const int64_t sign = is_wide(node.type) ? INT64_MIN : INT32_MIN;
    if (node.is(Op::Abs)) return add(Op::Broadcast, lane_type, {graph_.constant(node.type, ~sign)});
    if (node.is(Op::Neg))
      return add(Op::Broadcast, lane_type, {graph_.constant(node.type, is_floating(node.type) ? sign : 0)});
    if (!is_shift(node) || node[1]->is(Op::Constant)) return is_shift(node) ? node[1] : nullptr;
    Node* count = main_->add(Op::And, Type::Int, {node[1], graph_.int_constant(is_wide(node.type) ? 63 : 31)});
    return add(Op::Broadcast, lane_type, {is_wide(node.type) ? main_->add(Op::Convert, Type::Long, {count}) : count});
  }

  Node* write_access(const Node& access) {
    const IndexForm form = form_of(access);
    Node* index =
        form.second != nullptr ? main_->add(Op::Add, Type::Int, {main_->counter(), form.second}) : main_->counter();
    index = main_->add(Op::Add, Type::Int, {index, graph_.constant(Type::Int, form.constant)});
    Node* wide = access.is(Op::Load)
                     ? add(Op::Load, lane_type_of(&access), {access[0], index})
                     : add(Op::Store, lane_type_of(access[2]), {access[0], index, vectors_[access[2]]}, Type::Void);
    wide->addressing = access.addressing;
    wide->memory_type = access.memory_type;
    wide->alias = access.alias;
    wide->value = access.value;
    return wide;
  }

  Node* write_operation(const Node& node, Node* extra) {
    const BasicType lane_type = lane_type_of(&node);
    Node* a = vectors_[node[0]];
    switch (node.op) {
      case Op::Neg:
        return is_floating(node.type) ? add(Op::Xor, lane_type, {a, extra}) : add(Op::Sub, lane_type, {extra, a});
      case Op::Abs: return add(Op::And, lane_type, {a, extra});
      case Op::Sqrt:
      case Op::Convert: return add(node.op, lane_type, {a});
      case Op::Narrow: {
        if (narrow_type_ != BasicType::Void) return a;
        Node* count = graph_.int_constant(32 - 8 * static_cast<int>(size_in_bytes(node.memory_type)));
        return add(node.memory_type == BasicType::Char ? Op::Ushr : Op::Shr, lane_type,
                   {add(Op::Shl, lane_type, {a, count}), count});
      }
      default: return add(node.op, lane_type, {a, is_shift(node) ? extra : vectors_[node[1]]});
    }
  }

  void write() {
    main_.emplace(graph_, loop_, counted_, lanes_, must_differ_);
    std::erase_if(body_, [&](const Node* node) { return !needed_.contains(node); });
    for (Node* invariant : invariants_) vectors_[invariant] = add(Op::Broadcast, lane_type_of(invariant), {invariant});
    std::vector<Node*> extras;
    for (const Node* node : body_) extras.push_back(extra_operand(*node));
    Node* lane_numbers = uses_counter_ ? add(Op::LaneNumbers, BasicType::Int, {}) : nullptr;
    const std::vector<Node*> before = main_->values;
    for (const Reduction& reduction : reductions_) {
      Node*& value = main_->values[reduction.phi_number];
      const bool starts_at_zero = reduction.op == Op::Add || reduction.op == Op::Xor;
      value = add(Op::Broadcast, lane_type_of(value), {starts_at_zero ? graph_.constant(value->type, 0) : value});
    }

    main_->begin_body();
    if (uses_counter_)
      vectors_[counted_.counter] =
          add(Op::Add, BasicType::Int, {add(Op::Broadcast, BasicType::Int, {main_->counter()}), lane_numbers});
    for (size_t i = 0; i < body_.size(); ++i) {
      Node* vector =
          body_[i]->effect() == Effect::Pure ? write_operation(*body_[i], extras[i]) : write_access(*body_[i]);
      vectors_[body_[i]] = vector;
    }
    for (const Reduction& reduction : reductions_) {
      Node*& value = main_->values[reduction.phi_number];
      for (const auto& [op, term] : reduction.terms) value = add(op, value->lane_type, {value, vectors_[term]});
    }
    main_->counter() = main_->add(Op::Add, Type::Int, {main_->counter(), graph_.int_constant(lanes_)});
    main_->end_body();

    for (const Reduction& reduction : reductions_) {
      Node*& value = main_->values[reduction.phi_number];
      Node* earlier = before[reduction.phi_number];
      Node* total = add(Op::Reduce, value->lane_type, {value}, earlier->type);
      total->value = static_cast<int64_t>(reduction.op);
      value = main_->add(reduction.op, earlier->type, {earlier, total});
    }
    main_->add(Op::EndVectors, Type::Void, {});
    main_->finish();
  }

  Graph& graph_;
  const Loop& loop_;
  const CountedLoop& counted_;
  std::vector<Node*> body_;
  std::vector<Node*> stores_;
  std::vector<Reduction> reductions_;
  BasicType narrow_type_ = BasicType::Void;  // Of every lane, if not its value's own.
  int lanes_ = 0;
  bool uses_counter_ = false;
  std::unordered_set<const Node*> needed_;
  std::vector<Node*> invariants_;
  std::vector<MainLoop::Pair> must_differ_;
  std::optional<MainLoop> main_;
  std::unordered_map<const Node*, Node*> vectors_;
};

}  // namespace

void vectorize_loops(Graph& graph) {
  if (!cpu().has_vectors) return;
  bool changed = false;
  for (const Loop& loop : graph.loops) {
    const std::optional<CountedLoop> counted = MainLoop::count_of(loop, kFewestRoundsToVectorize);
    changed |= counted && Vectorizer(graph, loop, *counted).run();
  }
  if (changed) graph.analyze();
}

}  // namespace ijen::ir
