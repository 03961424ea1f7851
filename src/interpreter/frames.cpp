// The interpreter's frame: how a call builds it, and how it is kept true for the VM and for a debugger.
#include "base/flags.h"
#include "code/attention_word.h"
#include "interpreter/generator.h"
#include "object/observer.h"
#include "templates/steps.h"

namespace ijen::codegen {

// Falls into the other entry.
void InterpreterGenerator::write_counting_entry() {
  if (!flags.UseCompiler) return;
  const Label is_hot = defer([this] { as.jump_to_stub(Stub::CompileAndEnter); });
  as.decrement_and_branch_if_negative(I16, kCallee + offsetof(Method, countdown), is_hot);
}

void InterpreterGenerator::write_entry() {
  const Register info = kOperandRegisters[0];  // Where store_any_arguments() leaves it. Calls of the VM keep it.
  start_instruction();
  as.enter_frame();
  as.store_any_arguments();
  allocate_frame(info);
  fill_frame(info);
  write_entry_check(*this);
  lock_if_synchronized(info);
  dispatch_current();
  write_deferred();
}

// For a frame that deoptimization has made, at the very start of its method.
void InterpreterGenerator::write_locking_entry() {
  const Register info = kOperandRegisters[0];
  start_instruction();
  restore_registers();
  load_method_info(info);
  lock_if_synchronized(info);
  dispatch_current();
  write_deferred();
}

// The operand stack starts below the locals, and the frame ends below that.
void InterpreterGenerator::allocate_frame(Register info) {
  as.load(U16, kScratchA, info + offsetof(MethodInfo, max_locals));
  as.negate(I64, kScratchA);
  as.load_address(kPointer, kFreeSlot, kFrame + kScratchA * frame::kSlotSize + frame::kFirstSlot);
  as.load(U16, kScratchA, info + offsetof(MethodInfo, max_stack));
  as.negate(I64, kScratchA);
  as.load_address(kPointer, kScratchA, kFreeSlot + kScratchA * frame::kSlotSize);
  as.bit_and(kPointer, kScratchA, -frame::kAlignment);
  refuse_huge_frame(as, Address{kScratchA}, kScratchC);
  as.move(kPointer, kStackPointer, kScratchA);
}

void InterpreterGenerator::fill_frame(Register info) {
  as.load(kMeta, kScratchA, kCallee + offsetof(Method, holder));
  as.load(kMeta, kContext, kScratchA + offsetof(Class, slots));
  as.load(kPointer, kScratchA, kScratchA + offsetof(Class, file));
  as.store(kMeta, kFrame + frame::kMethod, kCallee);
  as.store(kMeta, kFrame + frame::kContext, kContext);
  as.store(kPointer, kFrame + frame::kClassFile, kScratchA);
  if (code_is_debuggable) set_first_attention();
  as.load(I32, kBytecode, info + offsetof(MethodInfo, code_offset));
  add_start_of_class_bytes(kBytecode);
}

void InterpreterGenerator::lock_if_synchronized(Register info) {
  const Address method_flags = info + offsetof(MethodInfo, flags);
  const Label done = as.new_label();
  const Label is_synchronized = defer([this, method_flags, done] {
    const Label is_static = as.new_near_label();
    as.branch_if({U16, method_flags, HasAnyBitOf, acc::kStatic}, is_static);
    write_method_lock(*this, false);
    as.jump(done);
    as.bind(is_static);
    write_method_lock(*this, true);
    as.jump(done);
  });
  as.branch_if({U16, method_flags, HasAnyBitOf, acc::kSynchronized}, is_synchronized);
  as.bind(done);
}

// A debugger sees a new frame if it watches the method, or follows each step of the thread.
void InterpreterGenerator::set_first_attention() {
  const Label decided = as.new_near_label();
  as.move(I32, kScratchA, debugging::kAtEntry);
  as.branch_if({U8, kCallee + offsetof(Method, marks), HasAnyBitOf, Method::kWatched}, decided);
  as.branch_if({U8, kThread + offsetof(Thread, java.debug.is_interpreted), NotEqual, 0}, decided);
  as.move(I32, kScratchA, 0);
  as.bind(decided);
  as.store(I32, kFrame + frame::kAttention, kScratchA);
}

// Where a handler goes if its frame needs attention. Gives the position at which the instruction then runs.
uint32_t InterpreterGenerator::write_attending() {
  start_instruction();
  as.bind(attend_);
  // The word may name a table with a byte for each bci. Then the debugger wants only the instructions marked there.
  const Register stops = kScratchA;
  const Label is_wanted = as.new_near_label();
  as.load(I32, stops, kFrame + frame::kAttention);
  as.bit_and(I32, stops, ~debugging::kLowBits);
  as.branch_if({I32, stops, Equal, 0}, is_wanted);
  load_code_start(kScratchC);
  as.subtract(kPointer, stops, kScratchC);
  as.branch_if({U8, stops + kBytecode * 1, NotEqual, 0}, is_wanted);
  dispatch_current(kAttendedTable);

  as.bind(is_wanted);
  call_vm(Stub::Attend);
  const uint32_t attended = as.position();
  restore_registers();
  dispatch_current(kAttendedTable);
  return attended;
}

void InterpreterGenerator::before_call(const SiteState& state) {
  const int popped = kVisibleSlots - state.depth_in_frame;
  as.store(kPointer, kFrame + frame::kBytecode, kBytecode);
  as.load_address(I32, kScratchC, kFreeSlot + popped * frame::kSlotSize);
  as.subtract(I32, kScratchC, kFrame);
  as.store(I32, kFrame + frame::kFreeSlot, kScratchC);
}

void InterpreterGenerator::restore_registers() {
  as.load(kPointer, kBytecode, kFrame + frame::kBytecode);
  as.convert(I64, kFreeSlot, I32, kFrame + frame::kFreeSlot);
  as.add(kPointer, kFreeSlot, kFrame);
  as.load(kMeta, kContext, kFrame + frame::kContext);
}

void InterpreterGenerator::load_method_info(Register to) {
  as.load(kMeta, to, kFrame + frame::kMethod);
  as.load(kPointer, to, to + offsetof(Method, info));
}

// Turns an offset in the class file's original bytes into an address. Changes kScratchD.
void InterpreterGenerator::add_start_of_class_bytes(Register offset) {
  as.load(kPointer, kScratchD, kFrame + frame::kClassFile);
  as.add(kPointer, offset, kScratchD);
  as.load(I32, kScratchD, kScratchD + ClassFile::bytes_start_offset());
  as.add(kPointer, offset, kScratchD);
}

// Changes kScratchD.
void InterpreterGenerator::load_code_start(Register to) {
  load_method_info(to);
  as.load(I32, to, to + offsetof(MethodInfo, code_offset));
  add_start_of_class_bytes(to);
}

}  // namespace ijen::codegen
