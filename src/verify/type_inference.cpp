// Verification by type inference (JVMS 4.10.2): data flow to a fixed point.
//
// A frame is kept at each join: the entry, the targets of branches and the handlers. Each jsr and ret is a join too,
// because the frame after a jsr is made from both, and either can change later. Joins are swept in the order of the
// code, as HotSpot does, since the order of merges decides which classes get loaded.
#include <fmt/core.h>

#include <algorithm>

#include "verify/instruction_rules.h"
#include "verify/operand_checks.h"
#include "verify/subroutine_chain.h"
#include "verify/verification.h"

namespace ijen {
namespace {

constexpr int kNone = -1;
constexpr size_t kStepsPerFrame = 8;
constexpr size_t kStepsPerInstruction = 8;

struct Join {
  Bci bci{0};
  bool is_reached = false;
  bool is_pending = false;
  bool this_uninitialized = false;
  // The stack, then the locals. Merging can only shorten the locals.
  uint32_t first_slot = 0;
  uint32_t depth = 0;
  uint32_t local_count = 0;
  SubroutineChain subroutines;

  int first_caller = kNone;  // At a subroutine's entry: a jsr to it.
  int next_caller = kNone;   // At a jsr: another to the same subroutine.
  int ret = kNone;           // At a jsr: the one ret that comes back to it.
};

class TypeInference {
 public:
  explicit TypeInference(Verification& verification)
      : verification_(verification),
        report_(verification.report),
        code_(verification),
        rules_(verification, code_, frame_) {}

  bool verify(const MethodInfo& method) {
    if (!code_.find_instructions(method) || !check_static_constraints() || !code_.read_handlers()) return false;
    number_joins();
    rules_.enter_method();
    subroutines_ = SubroutineChain(method.max_locals);
    if (!flow_to(kFirstBci, frame_.view())) return false;
    while (pending_count_ != 0) {
      if (!report_.spend(joins_.size())) return false;
      for (Join& join : joins_) {
        if (join.is_pending && !run_from(join)) return false;
      }
    }
    return true;
  }

 private:
  // These hold for dead code too. Marks the joins on the way.
  bool check_static_constraints() {
    mark_join(kFirstBci);
    for (Bci bci{0}; bci < code_.length(); bci = code_.at(bci).next()) {
      const Instruction instruction = code_.at(bci);
      const Op op = instruction.op();
      report_.move_to(bci);
      if (!check_operands(verification_, instruction) || !mark_targets(instruction)) return false;
      if (local_slots(op) != 0 && instruction.local() + local_slots(op) > code_.method().max_locals) {
        return report_.refuse(Fault::LocalOutOfRange);
      }
      if (is_jsr(op) || op == Op::ret) mark_join(bci);
      if (is_jsr(op) && instruction.next() < code_.length()) mark_join(instruction.next());
    }
    return true;
  }

  bool mark_targets(const Instruction& instruction) {
    Fault fault = info(instruction.op()).format == OperandFormat::Switch ? Fault::DefaultTarget : Fault::BranchTarget;
    return for_each_target(instruction, [&](Bci target) {
      if (!code_.is_instruction(target)) return report_.refuse(fault);
      mark_join(target);
      fault = Fault::CaseTarget;
      return true;
    });
  }

  void mark_join(Bci bci) { code_.set_label(bci, 0); }
  Join& join_at(Bci bci) { return joins_[code_.label(bci)]; }

  void number_joins() {
    for (const MethodCode::Handler& handler : code_.handlers()) mark_join(handler.target);
    joins_.clear();
    slots_.clear();
    for (Bci bci{0}; bci < code_.length(); ++bci) {
      if (!code_.is_instruction(bci) || code_.label(bci) == MethodCode::kNoLabel) continue;
      code_.set_label(bci, static_cast<int>(joins_.size()));
      joins_.emplace_back().bci = bci;
    }
    for (Join& join : joins_) {
      const Instruction instruction = code_.at(join.bci);
      if (!is_jsr(instruction.op())) continue;
      join.next_caller = std::exchange(join_at(instruction.branch_target()).first_caller, code_.label(join.bci));
    }
  }

  FrameView frame_of(const Join& join) const {
    const SlotType* stack = slots_.data() + join.first_slot;
    return {{stack + join.depth, join.local_count}, {stack, join.depth}, join.this_uninitialized};
  }

  void schedule(Join& join) {
    if (!std::exchange(join.is_pending, true)) ++pending_count_;
  }

  // Runs the instructions up to the next join or jump.
  bool run_from(Join& join) {
    join.is_pending = false;
    --pending_count_;
    frame_.assign(frame_of(join));
    subroutines_ = join.subroutines;
    if (!report_.spend(join.depth + join.local_count + subroutines_.size_in_words())) return false;
    for (Bci bci = join.bci;;) {
      const Instruction instruction = code_.at(bci);
      report_.move_to(bci);
      if (!run(instruction) || report_.failure()) return false;
      if (info(instruction.op()).has(OpInfo::kEnds)) return true;
      bci = instruction.next();
      if (bci == code_.length()) return report_.refuse(Fault::FallsOffEnd);
      if (code_.label(bci) != MethodCode::kNoLabel) return flow_to(bci, frame_.view());
    }
  }

  bool run(const Instruction& instruction) {
    const Op op = instruction.op();
    const bool has_handlers = !code_.handlers().empty();
    // A handler sees the locals from before an instruction, and after a constructor's call those too.
    if (has_handlers && !flow_to_handlers(instruction.bci())) return false;
    if (!report_.spend(kStepsPerInstruction + subroutines_.depth())) return false;
    if (!(subroutines_.empty() ? rules_.apply(instruction) : apply_in_subroutine(instruction))) return false;
    if (has_handlers && op == Op::invokespecial && !flow_to_handlers(instruction.bci())) return false;
    if (is_jsr(op)) return call_subroutine(instruction);
    if (op == Op::ret) return return_from_subroutine(instruction);
    return for_each_target(instruction, [&](Bci target) { return flow_to(target, frame_.view()); });
  }

  bool apply_in_subroutine(const Instruction& instruction) {
    if (instruction.op() != Op::invokespecial) {
      if (!rules_.apply(instruction)) return false;
      for (int i = 0; i < local_slots(instruction.op()); ++i) note_use(instruction.local() + i);
      return true;
    }
    // A constructor's call uses the locals that it initializes.
    const std::span<const SlotType> locals = frame_.view().locals;
    scratch_.assign(locals.begin(), locals.end());
    if (!rules_.apply(instruction) || !report_.spend(locals.size() * subroutines_.depth())) return false;
    for (size_t i = 0; i < locals.size(); ++i) {
      if (locals[i] != scratch_[i]) note_use(i);
    }
    return true;
  }

  void note_use(size_t local) {
    if (subroutines_.note_use(local)) frame_.note_locals_changed();
  }

  bool flow_to_handlers(Bci bci) {
    const bool has_new_handlers = code_.move_cover_to(bci);
    if (!frame_.take_locals_changed() && !has_new_handlers) return true;
    for (const MethodCode::Handler& handler : code_.covering()) {
      if (!flow_to(handler.target, frame_.view_throwing(handler.exception))) return false;
    }
    return true;
  }

  // The result of a new instruction goes neither into a subroutine nor out of it.
  void hide_uninitialized_objects() {
    frame_.replace_if([](SlotType type) { return type.kind() == SlotType::Uninitialized; }, SlotType::Top);
  }

  bool call_subroutine(const Instruction& jsr) {
    const Bci entry = jsr.branch_target();
    if (subroutines_.level_of(entry)) return report_.refuse(Fault::RecursiveSubroutine);
    const int ret = join_at(jsr.bci()).ret;
    if (ret != kNone) schedule(joins_[ret]);
    subroutines_.open(entry);
    hide_uninitialized_objects();
    return flow_to(entry, frame_.view());
  }

  bool return_from_subroutine(const Instruction& ret) {
    const Bci entry = frame_.local(ret.local()).bci();
    const std::optional<size_t> level = subroutines_.level_of(entry);
    hide_uninitialized_objects();
    const SubroutineChain inside = subroutines_;
    if (level) subroutines_.close(*level);
    for (int label = join_at(entry).first_caller; label != kNone; label = joins_[label].next_caller) {
      Join& caller = joins_[label];
      const Bci resumption = code_.at(caller.bci).next();
      if (resumption == code_.length()) return report_.refuse(Fault::FallsOffEnd);
      if (caller.ret != kNone && caller.ret != code_.label(ret.bci())) return report_.refuse(Fault::SecondRet);
      caller.ret = code_.label(ret.bci());
      if (!report_.spend(kStepsPerFrame)) return false;
      if (!caller.is_reached) continue;
      if (!level) return report_.refuse(Fault::RetOutsideSubroutine);
      const FrameView before = frame_of(caller);
      scratch_.resize(std::max(before.locals.size(), frame_.local_count()));
      for (size_t i = 0; i < scratch_.size(); ++i)
        scratch_[i] = inside.has_used(*level, i) ? frame_.local(i) : before.local(i);
      if (!flow_to(resumption, {scratch_, frame_.view().stack, frame_.this_uninitialized()})) return false;
    }
    return true;
  }

  bool flow_to(Bci target, const FrameView& frame) {
    Join& join = join_at(target);
    const size_t chain_steps = subroutines_.size_in_words() + join.subroutines.depth() * (subroutines_.depth() + 1);
    if (!report_.spend(kStepsPerFrame + frame.locals.size() + frame.stack.size() + chain_steps)) return false;
    if (!join.is_reached) return reach(join, frame);
    bool changed = join.subroutines.merge(subroutines_);
    if (!merge_stack(join, frame, changed)) return false;
    merge_locals(join, frame, changed);
    if (frame.this_uninitialized && !std::exchange(join.this_uninitialized, true)) changed = true;
    if (changed) schedule(join);
    return !report_.failure();
  }

  bool reach(Join& join, const FrameView& frame) {
    if (!report_.reserve(frame.locals.size() + frame.stack.size() + subroutines_.size_in_words())) return false;
    join.is_reached = true;
    join.first_slot = slots_.size();
    join.depth = frame.stack.size();
    join.local_count = frame.locals.size();
    join.this_uninitialized = frame.this_uninitialized;
    join.subroutines = subroutines_;
    slots_.insert(slots_.end(), frame.stack.begin(), frame.stack.end());
    slots_.insert(slots_.end(), frame.locals.begin(), frame.locals.end());
    schedule(join);
    return true;
  }

  bool merge_stack(const Join& join, const FrameView& frame, bool& changed) {
    const std::span<SlotType> stack(slots_.data() + join.first_slot, join.depth);
    if (stack.size() != frame.stack.size()) {
      const std::string reason = fmt::format("Paths with different stacks meet at {}", join.bci);
      return report_.refuse(Fault::StackHeights,
                            {static_cast<int>(frame.stack.size()), static_cast<int>(stack.size()), reason});
    }
    for (size_t i = stack.size(); i-- > 0;) {
      const SlotType merged = verification_.subtyping.merge(stack[i], frame.stack[i]);
      // Top stands for one slot, so it cannot take in the halves of a long or a double.
      if (merged == SlotType::Top && (stack[i] != SlotType::Top || frame.stack[i].is_wide_end())) {
        const TypeTable& types = verification_.types;
        const std::string reason = fmt::format("Both {} and {} reach stack slot {} at {}", types.describe(stack[i]),
                                               types.describe(frame.stack[i]), i, join.bci);
        return report_.refuse(Fault::StackTypes, {.reason = reason});
      }
      changed |= std::exchange(stack[i], merged) != merged;
    }
    return true;
  }

  void merge_locals(Join& join, const FrameView& frame, bool& changed) {
    SlotType* locals = slots_.data() + join.first_slot + join.depth;
    bool has_widened = frame.locals.size() < join.local_count;
    if (has_widened) join.local_count = frame.locals.size();
    for (size_t i = 0; i < join.local_count; ++i) {
      const SlotType merged = verification_.subtyping.merge(locals[i], frame.locals[i]);
      has_widened |= std::exchange(locals[i], merged) != merged;
    }
    if (!has_widened) return;
    changed = true;
    while (join.local_count != 0 && locals[join.local_count - 1] == SlotType::Top) --join.local_count;
  }

  Verification& verification_;
  Report& report_;
  MethodCode code_;
  TypeFrame frame_;
  SubroutineChain subroutines_;  // Goes with frame_.
  InstructionRules rules_;
  std::vector<Join> joins_;  // By label.
  size_t pending_count_ = 0;
  std::vector<SlotType> slots_;
  std::vector<SlotType> scratch_;
};

}  // namespace

void infer_types(Verification& verification) {
  TypeInference inference(verification);
  for (const MethodInfo& method : verification.file.methods()) {
    if (method.code_length != 0 && (!inference.verify(method) || verification.report.failure())) return;
  }
}

}  // namespace ijen
