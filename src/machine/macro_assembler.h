// The portable assembler, in which the bytecode templates, the interpreter and the baseline compiler are written.
//
// Each operation is a whole one, such as "branch if these two are equal", and becomes a few instructions. None passes
// anything to the next but through the registers and the memory that it names, so there are no condition flags, and a
// processor that computes only in registers can do them all. The processor's folder defines them.
//
// An operation changes no register but its destination, unless its comment says so. machine/registers.h has the calling
// conventions, and machine/operands.h the types and addresses.
#pragma once

#include <functional>
#include <utility>

#include "base/function_ref.h"
#include "machine/code_buffer.h"
#include "machine/operands.h"
#include "machine/stubs.h"

namespace ijen::codegen {

enum class Label : uint32_t {};

// Takes code for a rare case, to be written after the rest, and gives its label.
using Defer = std::function<Label(std::function<void()>)>;

// As Java defines them. The count of a shift is taken modulo the number of bits.
enum class Operation : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  And,
  Or,
  Xor,
  ShiftLeft,
  ShiftRight,
  ShiftRightUnsigned,
};

// How other threads see an access, relative to this thread's other accesses.
enum class Order : uint8_t {
  Plain,
  Acquire,  // No later access comes before this load.
  Release,  // No earlier access comes after this store.
};

class MacroAssembler {
 public:
  MacroAssembler(CodeBuffer& buffer, Defer defer) : buffer_(buffer), defer_(std::move(defer)) {}

  // Moving values. Between a general and a floating register, the bits stay as they are.

  void move(MachineType type, Register to, Operand from);
  void move_bits(MachineType type, Register to, int64_t bits);  // Changes kScratchD if `to` is floating.
  void load(MachineType type, Register to, Address from, Order order = Order::Plain);
  void load_big_endian(MachineType type, Register to, Address from);  // It need not be aligned.
  void load_address(MachineType type, Register to, Address address);
  void store(MachineType type, Address to, Operand value, Order order = Order::Plain);  // The value is not in memory.
  // Reads 32 bits only so that a null reference faults.
  void touch(Address address);

  void store_fence();  // Earlier stores are seen before later ones.
  void full_fence();   // All earlier accesses are seen before all later ones.

  // Arithmetic. An integer's destination may be in memory, and then the update is not atomic.

  // `to = to operation right`, for all but the division of integers. A shift by a variable changes kScratchC, and the
  // remainder of floating-point numbers calls a stub.
  void compute(Operation operation, MachineType type, Operand to, Operand right);
  void add(MachineType type, Operand to, Operand right) { compute(Operation::Add, type, to, right); }
  void subtract(MachineType type, Operand to, Operand right) { compute(Operation::Subtract, type, to, right); }
  void bit_and(MachineType type, Operand to, Operand right) { compute(Operation::And, type, to, right); }
  void bit_or(MachineType type, Operand to, Operand right) { compute(Operation::Or, type, to, right); }
  void bit_xor(MachineType type, Operand to, Operand right) { compute(Operation::Xor, type, to, right); }
  void shift_left(MachineType type, Register to, Operand count) { compute(Operation::ShiftLeft, type, to, count); }
  void shift_right_unsigned(MachineType type, Register to, Operand count) {
    compute(Operation::ShiftRightUnsigned, type, to, count);
  }
  void increment(Operand counter);             // Of 32 bits.
  void negate(MachineType type, Register to);  // Changes kFloatingScratch.

  // Divide or Remainder, of integers. These two may change every scratch register.
  void divide(Operation operation, MachineType type, Register to, Operand divisor, Label by_zero);
  void divide_by_constant(Operation operation, MachineType type, Register to, int32_t divisor);  // It is above 1.

  // As a cast in Java. Only an I32 that becomes an I64 may be in memory. Changes kFloatingScratch.
  void convert(MachineType to_type, Register to, MachineType from_type, Operand from);
  // Gives -1, 0 or 1, and `if_nan` if either is NaN. Changes kScratchA and kScratchC.
  void compare(MachineType type, Register to, Register left, Operand right, int if_nan = 0);
  // Gives 1 or 0.
  void set_if(const Condition& condition, Register to);

  // Control.

  uint32_t position() const;
  Label new_label();
  // For a label that is reached only from the twenty or so operations before it, so that the jumps can be shorter.
  Label new_near_label();
  void bind(Label label);
  // Pads, so that the code which follows is quick to jump to.
  void align();

  void jump(Label label);
  void jump_to_address(Operand target);
  void branch_if(const Condition& condition, Label label);
  void branch_if_equal_or_greater(Register left, int32_t right, Label if_equal, Label if_greater);
  void negate_and_branch_unless_positive(Register value, Label label);
  void decrement_and_branch_if_negative(MachineType type, Address counter, Label label);
  // The index is below `count`. Changes it and kScratchA.
  void jump_through_table(Register index, int count, FunctionRef<Label(int)> target);
  // Ends the process if it is ever reached.
  void trap();
  // If the next operation faults, the signal's handler makes that look like a call which would return here.
  uint32_t position_of_next_fault() const;

  // Frames and calls.

  // Puts the return address and the caller's base on the stack, and points kFrame and kStackPointer at them.
  void enter_frame();
  void leave_frame();
  void return_to_caller();
  // Stores all arguments of kCallee in the slots of a frame that has just been entered, and leaves its MethodInfo in
  // the first of kOperandRegisters. Keeps kCallee. The caller must then set kStackPointer below those slots.
  void store_any_arguments();

  void call_method();  // Of kCallee.
  void call_stub(Stub stub);
  void jump_to_stub(Stub stub);
  // Passes kScratchA, kScratchB and kScratchC to C++ that reaches no safepoint, and gives its result in kScratchA.
  // It changes the scratch registers and those of the operand stack.
  void call_function(const void* function);

  // Objects.

  // The address of the object that a register refers to, which is 0 for null. Adding an offset gives a field's place.
  // Only for a wide reference does this write an instruction, which changes `temporary`. That may be the reference.
  Scaled start_of(Register reference, Register temporary);

  // The barriers of object/barrier.h, which go around a store of a reference. The first does nothing to a place in a
  // null object. The second changes kScratchA.
  void before_reference_write(Address place);
  void after_reference_write(Address place);
  // The one after a load of a reference from the heap. It changes only that register.
  void after_reference_read(Register value);
  // Whether the class kScratchA is a subtype of the class kScratchB. They keep both, and may change the other scratch
  // registers. The second is for an interface, and keeps kFloatingScratch too.
  void branch_unless_subtype(Label label);
  void branch_unless_implements(Label label);

 private:
  CodeBuffer& buffer_;
  Defer defer_;
};

}  // namespace ijen::codegen
