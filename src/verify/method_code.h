// The shape of the method being verified: where its instructions start, and which handlers cover them.
#pragma once

#include <span>
#include <vector>

#include "classfile/bytecodes.h"
#include "verify/handler_ranges.h"
#include "verify/verification.h"

namespace ijen {

// One object serves all methods of a class, so that its tables are allocated once.
class MethodCode {
 public:
  struct Handler {
    Bci start;
    Bci end;
    Bci target;
    SlotType exception;
  };
  static constexpr int kNoLabel = -1;

  explicit MethodCode(Verification& verification) : verification_(verification) {}

  bool find_instructions(const MethodInfo& method);
  bool read_handlers();

  const MethodInfo& method() const { return *method_; }
  Bci length() const { return Bci{method_->code_length}; }
  bool is_instruction(Bci bci) const { return bci >= 0 && bci < length() && marks_[bci] != kInside; }
  bool is_instruction_or_end(Bci bci) const { return bci == length() || is_instruction(bci); }
  Instruction at(Bci bci) const { return {code_, bci}; }

  // A verifier numbers the instructions at which it keeps a frame.
  void set_label(Bci instruction, int label) { marks_[instruction] = label; }
  int label(Bci instruction) const { return marks_[instruction]; }

  std::span<const Handler> handlers() const { return handlers_; }
  // Makes covering() the handlers of that instruction, and says whether they may differ from those before.
  bool move_cover_to(Bci bci) {
    if (bci >= cover_start_ && bci < cover_end_) return false;
    find_cover(bci);
    return true;
  }
  std::span<const Handler> covering() const { return covering_; }

 private:
  static constexpr int kInside = -2;

  void find_cover(Bci bci);

  Verification& verification_;
  const MethodInfo* method_ = nullptr;
  const uint8_t* code_ = nullptr;
  std::vector<int> marks_;
  std::vector<Handler> handlers_;
  HandlerRanges ranges_;
  std::vector<Handler> covering_;
  Bci cover_start_{0};  // covering_ is right from here to cover_end_.
  Bci cover_end_{0};
};

// Visits the targets of a branch or a switch, the default first, until `visit` gives false.
template <class Visit>
bool for_each_target(const Instruction& instruction, Visit visit) {
  const OpInfo& op = info(instruction.op());
  if (op.has(OpInfo::kBranches)) return visit(instruction.branch_target());
  if (op.format != OperandFormat::Switch) return true;
  if (!visit(instruction.default_target())) return false;
  for (int i = 0, count = instruction.case_count(); i < count; ++i) {
    if (!visit(instruction.case_target(i))) return false;
  }
  return true;
}

// How many local variables an instruction uses, from its local() on.
constexpr int local_slots(Op op) {
  if (op == Op::iinc || op == Op::ret) return 1;
  if (!is_local_load(op) && !is_local_store(op)) return 0;
  return is_wide(basic_type_of(info(op).effect[is_local_load(op) ? 1 : 0])) ? 2 : 1;
}

}  // namespace ijen
