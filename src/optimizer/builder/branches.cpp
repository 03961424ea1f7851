// Building branches and switches. A way that the profile has never seen taken is *pruned*: it deoptimizes.
#include <algorithm>

#include "optimizer/builder/method_builder.h"
#include "optimizer/ir/evaluate.h"

namespace ijen::ir {
namespace {

// A way that was not taken in fewer runs than this may well be taken in the next.
constexpr uint32_t kFewestRunsToPrune = 24;
// Added to the count of a way that is kept, so that its frequency is not 0.
constexpr double kHalfARun = 0.5;

bool compares_with_zero(Bytecode op) { return op >= Bytecode::ifeq && op <= Bytecode::ifle; }

Relation relation_of(Bytecode branch) {
  switch (branch) {
    case Bytecode::ifeq:
    case Bytecode::if_icmpeq:
    case Bytecode::if_acmpeq:
    case Bytecode::ifnull: return Relation::Eq;
    case Bytecode::iflt:
    case Bytecode::if_icmplt: return Relation::Lt;
    case Bytecode::ifge:
    case Bytecode::if_icmpge: return Relation::Ge;
    case Bytecode::ifgt:
    case Bytecode::if_icmpgt: return Relation::Gt;
    case Bytecode::ifle:
    case Bytecode::if_icmple: return Relation::Le;
    default: return Relation::Ne;
  }
}

Bci target_for_key(Instruction at, int64_t key) {
  for (int i = 0; i < at.case_count(); ++i) {
    if (at.case_key(i) == key) return at.case_target(i);
  }
  return at.default_target();
}

// A Switch has one successor for each different target. The default is first, and needs no cases.
struct SwitchTable {
  explicit SwitchTable(Instruction at) : targets{at.default_target()} {
    std::map<Bci, uint32_t> successors{{at.default_target(), 0}};
    for (int i = 0; i < at.case_count(); ++i) {
      const auto [entry, is_new] = successors.emplace(at.case_target(i), targets.size());
      if (is_new) targets.push_back(at.case_target(i));
      if (entry->second != 0) cases.push_back({at.case_key(i), entry->second});
    }
  }

  std::vector<Bci> targets;
  std::vector<SwitchCase> cases;
};

}  // namespace

std::optional<Instruction> MethodBuilder::following_branch() const {
  const Bci next = instruction().next();
  if (next >= current_block().end || !compares_with_zero(Bytecode{code_[next]})) return std::nullopt;
  return Instruction(code_, next);
}

MethodBuilder::BranchCounts MethodBuilder::counts_of(Instruction branch) const {
  const double total = profile_.count_at(branch.bci());
  const double not_taken = profile_.fallthrough_count(branch.bci());
  // Threads race for the counters, so they need not add up.
  const double taken = std::clamp<double>(total - not_taken, 0, profile_.count_at(branch.branch_target()));
  const bool may_leave_out = taken + not_taken >= kFewestRunsToPrune && may_prune(DeoptReason::Unreached);
  if (may_leave_out && (taken == 0 || not_taken == 0)) return {taken, not_taken};
  return counts_in_context(branch, {taken + kHalfARun, not_taken + kHalfARun});
}

void MethodBuilder::branch(Test test, Node* a, Node* b) {
  const auto [taken, not_taken, reason] = counts_of(instruction());
  const Bci target = instruction().branch_target();
  a = without_casts(a);
  b = without_casts(b);
  normalize(graph_, test, a, b);
  // What is known here beats the profile, which all callers share.
  const bool prunes = (taken == 0 || not_taken == 0) && !path_.facts.decide(test, a, b).has_value();
  if (!prunes) {
    Path jumping = split(test, a, b, taken / (taken + not_taken));
    count_jump(jumping, bci_, target);
    count_jump(path_, bci_, instruction().next());
    jump(std::move(jumping), target);
  } else if (taken == 0) {
    guard(!test, a, b, reason);
  } else {
    guard(test, a, b, reason);
    jump(take_path(), target);
  }
}

void MethodBuilder::build_branch(Bytecode op) {
  Node* b = nullptr;
  if (compares_with_zero(op)) {
    b = graph_.int_constant(0);
  } else if (op == Bytecode::ifnull || op == Bytecode::ifnonnull) {
    b = graph_.null();
  } else {
    b = pop(op == Bytecode::if_acmpeq || op == Bytecode::if_acmpne ? Type::Ref : Type::Int);
  }
  Node* a = pop(b->type);
  branch(relation_of(op), a, b);
}

// A branch that follows is built together with the comparison. Its state is then the one before the comparison, so no
// frame needs the -1, 0 or 1, and that is never computed.
void MethodBuilder::build_comparison(Type type, int result_for_nan) {
  Node* b = pop(type);
  Node* a = pop(type);
  Node* comparison = graph_.make(Op::Compare, Type::Int, {a, b});
  comparison->value = result_for_nan;
  const std::optional<Instruction> following = following_branch();
  if (!following) return push(add(comparison));
  bci_ = following->bci();
  branch(relation_of(following->op()), comparison, graph_.int_constant(0));
}

void MethodBuilder::build_switch() {
  Node* key = pop(Type::Int);
  if (!path_) return;
  if (key->is_constant() || instruction().case_count() == 0)
    return jump(take_path(), target_for_key(instruction(), key->value));

  const SwitchTable table(instruction());
  const uint32_t runs = profile_.count_at(bci_);
  // A target's count may include other ways into it.
  auto count_of = [&](Bci target) { return std::min(profile_.count_at(target), runs); };
  double runs_in_context = 0;
  for (const Bci target : table.targets) runs_in_context += context_ != nullptr ? context_->jumps(bci_, target) : 0;
  auto weight_of = [&](Bci target) {
    return (runs_in_context >= kFewestRunsToPrune ? context_->jumps(bci_, target) : count_of(target)) + kHalfARun;
  };
  double total = 0;
  for (const Bci target : table.targets) total += weight_of(target);
  const bool prunes = runs >= kFewestRunsToPrune * table.targets.size() && may_prune(DeoptReason::Unreached);

  Node* node = append(graph_.make(Op::Switch, Type::Void, {key}));
  node->cases = graph_.copy<SwitchCase>(table.cases);
  const Path before = path_;
  for (const Bci target : table.targets) {
    path_ = before;
    path_.block = graph_.new_block(before.block->frequency * weight_of(target) / total);
    add_edge(*before.block, *path_.block);
    if (prunes && count_of(target) == 0) deoptimize(DeoptReason::Unreached);
    count_jump(path_, bci_, target);
    jump(take_path(), target);
  }
}

}  // namespace ijen::ir
