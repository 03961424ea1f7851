// The interpreter's calls.
//
// A linked call has one more argument than its descriptor says, the *appendix*. The VM gives it in the upper half of
// the word whose lower half is the callee. A handler cannot tell a signature-polymorphic method from any other, so
// every invokevirtual passes that half, and an ordinary callee ignores it.
#include "interpreter/generator.h"
#include "templates/steps.h"

namespace ijen::codegen {

// Without the receiver.
void InterpreterGenerator::load_argument_slots(Register to) {
  as.load(U8, to, use_of_pool_entry() + offsetof(PoolEntry::Use, argument_slots));
}

void InterpreterGenerator::load_receiver(Register to) {
  load_argument_slots(kScratchC);
  as.load(kReference, to, kFreeSlot + kScratchC * frame::kSlotSize + frame::kSlotSize);
}

// The slot of a signature-polymorphic method never says where to dispatch, so the VM answers every such call.
void InterpreterGenerator::dispatch(bool through_interface) {
  as.load_address(kMeta, kScratchB, link_word(Link::Resolved));
  call_vm(through_interface ? Stub::DispatchInterface : Stub::DispatchVirtual);
  as.move(I64, kCallee, kScratchA);
}

// A static signature-polymorphic method has no appendix, and is called like any static method.
bool InterpreterGenerator::is_linked_call(Op op) { return op == Op::invokedynamic; }

void InterpreterGenerator::prepare_linked_call(Op /*op*/) {
  call_vm(Stub::ResolveCall);
  as.move(I64, kCallee, kScratchA);
}

void InterpreterGenerator::if_in_interface(FunctionRef<void()> write) {
  const Label done = as.new_near_label();
  load_own_class(as, kScratchC);
  as.branch_if({U16, kScratchC + offsetof(Class, flags), HasNoBitOf, acc::kInterface}, done);
  as.load(kPointer, kScratchC, kCallee + offsetof(Method, info));
  as.branch_if({U16, kScratchC + offsetof(MethodInfo, hints), HasAnyBitOf, hint::kConstructor}, done);
  write();
  as.bind(done);
}

void InterpreterGenerator::call(Op op) {
  const Register slots = kScratchC;
  load_argument_slots(slots);
  if (has_receiver(op)) as.increment(slots);
  if (op == Op::invokevirtual || op == Op::invokedynamic) {
    // The appendix goes after the other arguments, where each frame has a slot to spare.
    as.move(I64, kScratchA, kCallee);
    as.shift_right_unsigned(I64, kScratchA, 32);
    as.store(I64, Address{kFreeSlot}, kScratchA);
    as.move(kMeta, kCallee, kCallee);
  }
  pass_arguments(slots);
  as.call_method();
  record_site(as.position());
  return_positions_[op - Op::invokevirtual] = as.position();
  restore_registers();
  push_result();
}

// Pops so many slots, and passes them and the one after them. It fills every argument register, needed or not.
void InterpreterGenerator::pass_arguments(Register slots) {
  as.load_address(kPointer, kFreeSlot, kFreeSlot + slots * frame::kSlotSize);
  const Condition is_beyond_registers{I32, slots, AboveOrEqual, Thread::kRegisterArguments};
  const Label rest_fit = as.new_label();
  const Label too_many = defer([this, slots, is_beyond_registers, rest_fit] {
    // From the last one down, they go through the thread.
    const Label next = as.new_label();
    as.bind(next);
    as.move(I64, kScratchA, slots);
    as.negate(I64, kScratchA);
    as.load(I64, kScratchA, kFreeSlot + kScratchA * frame::kSlotSize);
    as.store(I64, extra_argument(0) + slots * frame::kSlotSize, kScratchA);
    as.subtract(I32, slots, 1);
    as.branch_if(is_beyond_registers, next);
    as.jump(rest_fit);
  });
  as.branch_if(is_beyond_registers, too_many);
  as.bind(rest_fit);
  before_call(state());
  for (int i = 0; i < Thread::kRegisterArguments; ++i) as.load(I64, kArguments[i], kFreeSlot + -frame::kSlotSize * i);
}

// Needs no branch: it stores the result of any type, and then moves kFreeSlot by none, one or two slots.
void InterpreterGenerator::push_result() {
  as.store(I64, Address{kFreeSlot}, kResult);
  as.load(U8, kScratchC, use_of_pool_entry() + offsetof(PoolEntry::Use, type));
  as.load(U8, kScratchC, kScratchC + reinterpret_cast<intptr_t>(stack_bytes_of_type_));
  as.subtract(kPointer, kFreeSlot, kScratchC);
}

}  // namespace ijen::codegen
