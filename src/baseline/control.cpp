// The branches, switches and subroutines of baseline code.
#include <algorithm>

#include "baseline/compiler.h"

namespace ijen::codegen {
namespace {

bool tests_order_with_zero(Op op) { return op == Op::iflt || op == Op::ifge || op == Op::ifgt || op == Op::ifle; }
bool tests_equality_with_zero(Op op) { return op == Op::ifeq || op == Op::ifne; }

}  // namespace

Label BaselineCompiler::label_at(Bci bci) {
  const auto blocks = map_.blocks();
  const auto found = std::partition_point(blocks.begin(), blocks.end(),
                                          [&](const FrameMap::Block& block) { return block.start < bci; });
  if (found != blocks.end() && found->start == bci) return block_labels_[found - blocks.begin()];
  return defer([this] { as.trap(); });  // Only in code that was not verified.
}

void BaselineCompiler::jump(Op /*op*/) {
  const Bci target = instruction().branch_target();
  if (target != block_end()) as.jump(label_at(target));
}

void BaselineCompiler::branch_if(const Condition& condition) {
  as.branch_if(condition, label_at(instruction().branch_target()));
  if (profiles_) count_fallthrough();
}

std::optional<Op> BaselineCompiler::take_following_branch(bool allow_equality) {
  const Bci next = instruction().next();
  if (next >= block_end()) return std::nullopt;
  const Op op{code_[next]};
  const bool fits = tests_order_with_zero(op) || (allow_equality && tests_equality_with_zero(op));
  if (!fits) return std::nullopt;
  bci_ = next;
  return op;
}

void BaselineCompiler::switch_on(Register key) {
  constexpr int kFewestForTable = 5;
  const Instruction at = instruction();
  const Label otherwise = label_at(at.default_target());
  if (at.op() == Op::lookupswitch || at.case_count() < kFewestForTable)
    return search_cases(key, 0, at.case_count(), otherwise);
  as.subtract(I32, key, at.case_key(0));
  as.branch_if({I32, key, AboveOrEqual, at.case_count()}, otherwise);
  as.jump_through_table(key, at.case_count(), [&](int i) { return label_at(at.case_target(i)); });
}

// A binary search among the cases from `first` to before `end`.
void BaselineCompiler::search_cases(Register key, int first, int end, Label otherwise) {
  constexpr int kMostInARow = 3;
  const Instruction at = instruction();
  if (end - first <= kMostInARow) {
    for (int i = first; i < end; ++i) as.branch_if({I32, key, Equal, at.case_key(i)}, label_at(at.case_target(i)));
    return as.jump(otherwise);
  }
  const int middle = (first + end) / 2;
  const Label upper_half = as.new_label();
  as.branch_if_equal_or_greater(key, at.case_key(middle), label_at(at.case_target(middle)), upper_half);
  search_cases(key, first, middle, otherwise);
  as.bind(upper_half);
  search_cases(key, middle + 1, end, otherwise);
}

// A return address is a bci.
void BaselineCompiler::push_return_address() { stack.push_constant(Kind::Int, instruction().next()); }

// One chain of comparisons serves every ret, so the code stays in proportion to the method.
void BaselineCompiler::return_from_subroutine() {
  as.load(I32, kScratchA, address_of_local(instruction().local()));
  if (subroutine_returns_) return as.jump(*subroutine_returns_);
  subroutine_returns_ = as.new_label();
  as.bind(*subroutine_returns_);
  for (const FrameMap::Block& block : map_.blocks()) {
    if (block.follows_jsr) as.branch_if({I32, kScratchA, Equal, int32_t{block.start}}, label_at(block.start));
  }
  as.trap();
}

void BaselineCompiler::for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) {
  // The stub that unlocks a method looks for other monitors too.
  if (method_is(acc::kSynchronized)) return synchronized();
  if (map_.uses_monitors()) locking();
}

}  // namespace ijen::codegen
