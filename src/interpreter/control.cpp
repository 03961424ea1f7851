// The interpreter's branches, switches and subroutines.
#include "base/flags.h"
#include "interpreter/generator.h"
#include "templates/steps.h"

namespace ijen::codegen {
namespace {

// How far the switch at `at` jumps for that key. Its keys are in order.
int64_t switch_offset(const uint8_t* code, const uint8_t* at, int32_t key) {
  const Instruction instruction(code, static_cast<Bci>(at - code));
  int low = 0;
  int high = instruction.case_count();
  while (low < high) {
    const int middle = (low + high) / 2;
    if (instruction.case_key(middle) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const bool is_found = low < instruction.case_count() && instruction.case_key(low) == key;
  return (is_found ? instruction.case_target(low) : instruction.default_target()) - instruction.bci();
}

}  // namespace

// All handlers share this code, which goes on by the offset in kScratchA. A loop polls, and counts toward compilation.
void InterpreterGenerator::write_branch_taking() {
  const Label is_backward = as.new_near_label();
  start_instruction();
  as.bind(take_branch_);
  as.add(kPointer, kBytecode, kScratchA);
  as.branch_if({I64, kScratchA, LessOrEqual, 0}, is_backward);
  dispatch_current();

  as.bind(is_backward);
  write_poll(*this);
  if (flags.UseCompiler) {
    const Label stays = as.new_label();
    const Label is_hot = defer([this, stays] {
      // The VM answers with the loop's place in baseline code, and has made the frame's context that code's cells.
      call_vm(Stub::EnterLoop);
      as.branch_if({kPointer, kScratchA, Equal, 0}, stays);
      as.load(kMeta, kContext, kFrame + frame::kContext);
      as.jump_to_address(kScratchA);
    });
    as.load(kMeta, kScratchB, kFrame + frame::kMethod);
    as.decrement_and_branch_if_negative(I16, kScratchB + offsetof(Method, countdown), is_hot);
    as.bind(stays);
  }
  dispatch_current();
  write_deferred();
}

void InterpreterGenerator::jump(Op op) {
  settle_stack();
  as.load_big_endian(info(op).format == OperandFormat::Branch16 ? I16 : I32, kScratchA, kBytecode + 1);
  as.convert(I64, kScratchA, I32, kScratchA);
  if (is_jsr(op)) {
    // A subroutine is no loop, wherever it lies.
    as.add(kPointer, kBytecode, kScratchA);
    dispatch_current();
  } else {
    as.jump(take_branch_);
  }
  has_dispatched_ = true;
}

// The condition's operands are found through kFreeSlot, so each way settles the stack for itself.
void InterpreterGenerator::branch_if(const Condition& condition) {
  const Label taken = as.new_near_label();
  const VirtualStack before = stack;
  as.branch_if(condition, taken);
  finish_instruction();
  as.bind(taken);
  stack = before;
  jump(op_);
}

void InterpreterGenerator::switch_on(Register key) {
  settle_stack();
  load_code_start(kScratchA);
  as.move(kPointer, kScratchB, kBytecode);
  as.move(I32, kScratchC, key);
  as.call_function(reinterpret_cast<const void*>(switch_offset));
  as.jump(take_branch_);
}

// A return address is a bci, so that it means the same in baseline code.
void InterpreterGenerator::push_return_address() {
  load_code_start(kScratchC);
  as.load_address(I32, kScratchA, kBytecode + length());
  as.subtract(I32, kScratchA, kScratchC);
  stack.push(Kind::Int, kScratchA);
}

void InterpreterGenerator::return_from_subroutine() {
  as.load(I32, kScratchA, local_to_write(Op::ret, Kind::Int));
  load_code_start(kBytecode);
  as.add(kPointer, kBytecode, kScratchA);
  dispatch_current();
}

void InterpreterGenerator::for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) {
  const Label is_unlocked = as.new_near_label();
  load_method_info(kScratchA);
  as.branch_if({U16, kScratchA + offsetof(MethodInfo, flags), HasNoBitOf, acc::kSynchronized}, is_unlocked);
  synchronized();
  as.bind(is_unlocked);
  locking();
}

}  // namespace ijen::codegen
