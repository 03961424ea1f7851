// Verification by type checking (JVMS 4.10.1): one pass over the code, in which the frame must fit the StackMapTable
// wherever control goes other than to the next instruction.
#include <fmt/core.h>

#include "verify/instruction_rules.h"
#include "verify/operand_checks.h"
#include "verify/stack_map.h"
#include "verify/verification.h"

namespace ijen {
namespace {

class TypeChecker {
 public:
  explicit TypeChecker(Verification& verification)
      : verification_(verification),
        report_(verification.report),
        code_(verification),
        stack_map_(verification, code_),
        rules_(verification, code_, frame_) {}

  bool check(const MethodInfo& method) {
    if (!code_.find_instructions(method) || !code_.read_handlers()) return false;
    rules_.enter_method();
    return read_code_attributes() && check_instructions();
  }

 private:
  // Walks the attributes itself, because a method can have several tables of local variables.
  bool read_code_attributes() {
    const ClassFile& file = verification_.file;
    const uint8_t* at = file.bytes().data() + static_cast<uint32_t>(file.code_attributes(code_.method()));
    const int count = load_big16(at);
    at += 2;
    Bytes stack_map;
    for (int i = 0; i < count; ++i) {
      const Name name = file.utf8(PoolIndex{load_big16(at)});
      const Bytes body(at + 6, load_big32(at + 2));
      if (name == "StackMapTable") stack_map = body;
      if (name == "LocalVariableTable" && !check_variable_ranges(body)) return false;
      at = body.data() + body.size();
    }
    return stack_map_.read(stack_map, frame_.view());
  }

  bool check_variable_ranges(Bytes table) {
    constexpr size_t kRowSize = 10;
    for (size_t at = 2; at + kRowSize <= table.size(); at += kRowSize) {
      const Bci start{load_big16(&table[at])};
      const int length = load_big16(&table[at + 2]);
      if (!code_.is_instruction(start)) return report_.refuse(Fault::VariableStart, {start});
      if (!code_.is_instruction_or_end(start + length)) return report_.refuse(Fault::VariableLength, {length});
    }
    return true;
  }

  bool check_instructions() {
    bool is_reached = true;
    for (Bci bci{0}; bci < code_.length();) {
      const Instruction instruction = code_.at(bci);
      report_.move_to(bci);
      if (!adopt_declared_frame(bci, is_reached) || !check_instruction(instruction)) return false;
      is_reached = !info(instruction.op()).has(OpInfo::kEnds);
      bci = instruction.next();
    }
    return !is_reached || report_.refuse(Fault::FallsOffEnd);
  }

  bool adopt_declared_frame(Bci bci, bool is_reached) {
    const int label = code_.label(bci);
    if (label == MethodCode::kNoLabel) return is_reached || report_.refuse(Fault::NoFrameAfterJump);
    const FrameView declared = stack_map_.frame(label);
    if (is_reached && !check_fit(frame_.view(), declared, Fault::FrameAtInstruction, bci)) return false;
    frame_.assign(declared);
    return report_.spend(declared.locals.size());
  }

  bool check_instruction(const Instruction& instruction) {
    const Op op = instruction.op();
    const Bci bci = instruction.bci();
    const bool has_handlers = !code_.handlers().empty();
    // A handler sees the locals from before a store, and those from both before and after a constructor's call.
    if (has_handlers && (is_local_store(op) || op == Op::invokespecial) && !check_handlers(bci)) return false;
    if (info(op).format != OperandFormat::None && !check_operands(verification_, instruction)) return false;
    if (!rules_.apply(instruction)) return false;
    if (!for_each_target(instruction, [&](Bci target) { return check_branch(bci, target); })) return false;
    return !has_handlers || is_local_store(op) || check_handlers(bci);
  }

  bool check_branch(Bci from, Bci target) {
    const auto offset = static_cast<int32_t>(static_cast<uint32_t>(target) - static_cast<uint32_t>(from));
    if (offset < -UINT16_MAX || offset > UINT16_MAX) return report_.refuse(Fault::FarTarget, {offset});
    return check_target(frame_.view(), target, Fault::FrameAtTarget);
  }

  bool check_handlers(Bci bci) {
    const bool has_new_handlers = code_.move_cover_to(bci);
    if (!frame_.take_locals_changed() && !has_new_handlers) return true;
    for (const MethodCode::Handler& handler : code_.covering()) {
      if (code_.method().max_stack == 0) return report_.refuse(Fault::StackOverflow);
      if (!check_target(frame_.view_throwing(handler.exception), handler.target, Fault::FrameAtHandler)) return false;
    }
    return true;
  }

  bool check_target(const FrameView& frame, Bci target, Fault mismatch) {
    if (!code_.is_instruction(target) || code_.label(target) == MethodCode::kNoLabel) {
      return report_.refuse(Fault::NoFrameAtTarget, {target});
    }
    return check_fit(frame, stack_map_.frame(code_.label(target)), mismatch, target);
  }

  // JVMS 4.10.1.4, frameIsAssignable.
  bool check_fit(const FrameView& frame, const FrameView& declared, Fault mismatch, Bci target) {
    const auto refuse = [&](const std::string& reason) {
      return report_.refuse(mismatch, {.number = target, .reason = reason});
    };
    if (frame.stack.size() != declared.stack.size()) return refuse(explain_depth(frame, declared));
    Subtyping& subtyping = verification_.subtyping;
    for (size_t i = 0; i < declared.locals.size(); ++i) {
      if (!subtyping.is_assignable(frame.local(i), declared.locals[i])) {
        return refuse(explain_slot("local variable", i, frame.local(i), declared.locals[i]));
      }
    }
    for (size_t i = 0; i < declared.stack.size(); ++i) {
      if (!subtyping.is_assignable(frame.stack[i], declared.stack[i])) {
        return refuse(explain_slot("stack slot", i, frame.stack[i], declared.stack[i]));
      }
    }
    if (frame.this_uninitialized && !declared.this_uninitialized) {
      return refuse("The stack map has no uninitializedThis, but no constructor has been called yet");
    }
    constexpr size_t kStepsPerFrame = 8;
    return report_.spend(kStepsPerFrame + declared.locals.size() + declared.stack.size());
  }

  [[gnu::cold]] static std::string explain_depth(const FrameView& frame, const FrameView& declared) {
    return fmt::format("The stack is {} deep, but the stack map has {}", frame.stack.size(), declared.stack.size());
  }

  [[gnu::cold]] std::string explain_slot(std::string_view place, size_t index, SlotType found,
                                         SlotType declared) const {
    return fmt::format("The stack map has {} in {} {}, but it holds {}", verification_.types.describe(declared), place,
                       index, verification_.types.describe(found));
  }

  Verification& verification_;
  Report& report_;
  MethodCode code_;
  StackMap stack_map_;
  TypeFrame frame_;
  InstructionRules rules_;
};

}  // namespace

void check_types(Verification& verification) {
  TypeChecker checker(verification);
  for (const MethodInfo& method : verification.file.methods()) {
    if (method.code_length != 0 && (!checker.check(method) || verification.report.failure())) return;
  }
}

}  // namespace ijen
