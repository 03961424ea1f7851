// The builder's use of profiles for each caller (profile/call_context.h): the nodes with which profiling code counts,
// and what later code makes of the counts.
#include "base/flags.h"
#include "optimizer/builder/method_builder.h"

namespace ijen::ir {
namespace {

// Fewer runs than this tell less than the profile of all callers.
constexpr double kFewestRuns = 8;

int64_t address_of(const void* counter) { return static_cast<int64_t>(reinterpret_cast<uintptr_t>(counter)); }

}  // namespace

// Threads race for the counters, as they do in baseline code.
void MethodBuilder::update_counter(Node* address, size_t offset, Op op, Node* operand) {
  Node* place = add(Op::Add, Type::Long, {address, graph_.long_constant(static_cast<int64_t>(offset))});
  Node* old =
      append(make_access(Op::Load, Addressing::Raw, BasicType::Int, alias::kUnstable, 0, {graph_.null(), place}));
  Node* updated = add(op, Type::Int, {old, operand});
  append(make_access(Op::Store, Addressing::Raw, BasicType::Int, alias::kUnstable, 0, {graph_.null(), place, updated}));
}

void MethodBuilder::count_jump(const Path& path, Bci from, Bci to) {
  if (!is_counting() || !path) return;
  Block* current = std::exchange(path_.block, path.block);
  update_counter(graph_.long_constant(address_of(&context_->jump_counter(from, to))), 0, Op::Add,
                 graph_.int_constant(1));
  path_.block = current;
}

void MethodBuilder::count_class(Node* object) {
  using Bucket = ClassHistogram::Bucket;
  if (!is_counting() || !path_) return;
  Node* klass = load_class(object);
  if (klass->is_constant()) return;
  Node* mixed = add(Op::Mul, Type::Int, {klass, graph_.constant(Type::Int, ClassHistogram::kHashFactor)});
  Node* hash = add(Op::Ushr, Type::Int, {mixed, graph_.int_constant(bits_in(Type::Int) - ClassHistogram::kHashBits)});
  Node* offset = add(Op::Convert, Type::Long, {add(Op::Mul, Type::Int, {hash, graph_.int_constant(sizeof(Bucket))})});
  Node* first = graph_.long_constant(address_of(context_->class_counters(state_bci_).buckets.data()));
  Node* bucket = add(Op::Add, Type::Long, {offset, first});
  update_counter(bucket, offsetof(Bucket, seen.ones), Op::Or, klass);
  update_counter(bucket, offsetof(Bucket, seen.zeros), Op::Or,
                 add(Op::Xor, Type::Int, {klass, graph_.int_constant(-1)}));
  update_counter(bucket, offsetof(Bucket, count), Op::Add, graph_.int_constant(1));
}

// Profiling is brief, so it takes many runs to show that something never happens.
bool MethodBuilder::may_prune_by_context(double runs) const {
  const double fewest = flags.ReoptimizeThreshold == 0 ? kFewestRuns : 2000;
  const OptimizeRequest& request = compilation_.request;
  return request.prunes_by_context && request.stage == CodeStage::Thorough && runs >= fewest &&
         may_prune(DeoptReason::Context);
}

// A way that this caller has not taken may belong to another phase of the program. So it keeps a little of the share
// that it has among all callers.
double MethodBuilder::runs_of_unseen_way(double runs, double share_among_all) const {
  constexpr double kKept = 0.01;
  return kKept * share_among_all * calls_for(runs);
}

// In how many calls of the method the current instruction has had so many runs.
double MethodBuilder::calls_for(double runs) const {
  return runs * std::min(entry_frequency_ / path_.block->frequency, 1.0);
}

bool MethodBuilder::may_leave_loop(Instruction branch) const {
  auto leaves = [&](Bci target) {
    return flow_.blocks()[flow_.successor(current_block(), target)].loop != current_block().loop;
  };
  return leaves(branch.branch_target()) || (branch.next() == current_block().end && leaves(branch.next()));
}

MethodBuilder::BranchCounts MethodBuilder::counts_in_context(Instruction branch, BranchCounts among_all) const {
  if (context_ == nullptr || !path_) return among_all;
  BranchCounts own{context_->jumps(branch.bci(), branch.branch_target()), context_->jumps(branch.bci(), branch.next())};
  const double runs = own.taken + own.not_taken;
  if (runs < kFewestRuns) return among_all;
  const bool is_one_way = own.taken == 0 || own.not_taken == 0;
  // A long loop may not have ended yet.
  if (is_one_way && may_prune_by_context(may_leave_loop(branch) ? calls_for(runs) : runs))
    return {own.taken, own.not_taken, DeoptReason::Context};
  const double all_runs = among_all.taken + among_all.not_taken;
  if (own.taken == 0) own.taken = runs_of_unseen_way(runs, among_all.taken / all_runs);
  if (own.not_taken == 0) own.not_taken = runs_of_unseen_way(runs, among_all.not_taken / all_runs);
  return own;
}

// Nothing if the context does not tell.
std::optional<double> MethodBuilder::iterations_in_context(Bci header) const {
  constexpr double kMostIterations = 10'000;  // A loop that was running already has no entry.
  const double iterations = context_ != nullptr ? context_->jumps(header, CallContext::kIteration) : 0;
  if (iterations < kFewestRuns) return std::nullopt;
  return std::clamp(iterations / std::max(context_->jumps(header, CallContext::kLoopEntry), 1.0), 1.0, kMostIterations);
}

// Nothing if the context does not tell.
std::optional<MethodBuilder::SeenClasses> MethodBuilder::classes_in_context() const {
  const ClassHistogram* counts = context_ != nullptr ? context_->classes_at(state_bci_) : nullptr;
  if (counts == nullptr || counts->total() < kFewestRuns) return std::nullopt;
  SeenClasses seen{counts->classes(), 0, false, DeoptReason::Context};
  for (const ClassHistogram::Counted& one : seen.classes) seen.total_count += one.count;
  seen.are_all = seen.total_count >= counts->total() && may_prune_by_context(seen.total_count);
  seen.total_count = std::max(seen.total_count, counts->total());
  return seen;
}

}  // namespace ijen::ir
