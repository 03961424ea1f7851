// What a bytecode's template needs from the tier that it is written for.
//
// There is one template for each bytecode. The baseline compiler runs it for each instruction of a method, and answers
// these questions at once from the operands. The interpreter's generator runs it once for each opcode, and answers them
// with code that reads the operands when it runs.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "classfile/bytecodes.h"
#include "machine/macro_assembler.h"
#include "object/slot.h"
#include "templates/virtual_stack.h"

namespace ijen::codegen {

// The words of a Slot that instructions read, by their offsets. Each is 0 until the instruction has been linked.
enum class Link : uint8_t {
  Resolved = offsetof(ClassSlot, resolved),
  Instantiable = offsetof(ClassSlot, instantiable),
  Array = offsetof(ClassSlot, array),
  Get = offsetof(FieldSlot, get),
  Put = offsetof(FieldSlot, put),
  Direct = offsetof(MethodSlot, direct),
};

// What ldc may load.
enum class ConstantKind : uint8_t {
  Number,
  Class,
  Object,    // It is among the class's constants, once it has been resolved.
  Computed,  // A number that a bootstrap method gives.
};

enum class Certainty : uint8_t { No, Yes, Unknown };

class Tier {
 public:
  MacroAssembler as;
  VirtualStack stack;

  // A call at which the thread may be stopped, or that may throw.
  void call_vm(Stub stub);
  // Code for a rare case, written after the rest. Its calls describe the stack as it is at this point.
  Label defer(std::function<void()> write);
  Label defer_call(Stub stub, Label resume);
  Label defer_throw(Stub stub);
  // If the object is null, the next operation, which must access it, throws instead.
  virtual void check_null(Scaled object) = 0;

  // The instruction's operands. These may change every scratch register but kScratchB.
  virtual void push_immediate(Op op) = 0;
  virtual void push_local(Op op, Kind kind) = 0;
  virtual Address local_to_write(Op op, Kind kind) = 0;  // May be based on kScratchA.
  virtual void increment_local() = 0;
  virtual void load_array_type(Register to) = 0;  // Of newarray.
  virtual void drop_dimensions() = 0;             // Of multianewarray.
  // Where the instruction's copy of that word is. Changes only kScratchC, and may be based on it.
  virtual Address link_word(Link link) = 0;
  virtual Certainty field_is_volatile() = 0;

  // Each runs `write` for every case that can arise, and must be the last thing that a template does.
  virtual void for_field_type(FunctionRef<void(BasicType)> write) = 0;
  virtual void for_int_result_type(FunctionRef<void(BasicType)> write) = 0;
  virtual void for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) = 0;
  // For the cases of for_constant(). The second gives null in kScratchA if the object has not been resolved.
  virtual void push_number(BasicType type) = 0;
  virtual void load_constant_object(Label ask_vm) = 0;

  // For the profile. The first changes kScratchA, and the second kScratchC.
  virtual void note_whether_null(Register /*reference*/) {}
  virtual void note_class(Register /*klass*/) {}

  // Control. The stack has been flushed.
  virtual void jump(Op op) = 0;
  virtual void branch_if(const Condition& condition) = 0;
  // If the next instruction is one of iflt, ifge, ifgt and ifle (or ifeq and ifne, if allowed), the tier may make it
  // the current one, so that a comparison branches without making an int first.
  virtual std::optional<Op> take_following_branch(bool allow_equality) = 0;
  virtual void switch_on(Register key) = 0;
  virtual void push_return_address() = 0;
  virtual void return_from_subroutine() = 0;
  // Calls `synchronized` if the method is, and `locking` if it may have entered other monitors.
  virtual void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) = 0;
  virtual bool may_be_constructor() = 0;

  // Calls.
  virtual void load_receiver(Register to) = 0;
  // From the receiver's class in kScratchA to the target in kCallee.
  virtual void dispatch(bool through_interface) = 0;
  // A linked call is an invokedynamic, or the call of a signature-polymorphic method.
  virtual bool is_linked_call(Op op) = 0;
  // Finds its kCallee, and the appendix that is its last argument.
  virtual void prepare_linked_call(Op op) = 0;
  virtual bool calls_object_constructor() = 0;
  // Runs `write` for an invokespecial in an interface, unless it calls a constructor.
  virtual void if_in_interface(FunctionRef<void()> write) = 0;
  // Of kCallee, and pushes its result.
  virtual void call(Op op) = 0;

 protected:
  // The operand stack as a stack map describes it.
  struct SiteState {
    Bci bci;
    int depth_in_frame;
    uint8_t reference_registers;
  };

  Tier(CodeBuffer& buffer, Address stack_bottom);
  ~Tier() = default;

  // Stores whatever a stack walk must find in the frame. It keeps kScratchA and kScratchB.
  virtual void before_call(const SiteState& state) = 0;
  SiteState state() const;
  void record_site(uint32_t return_position, bool operands_are_settled = false);
  void write_deferred();

  Bci bci_{0};
  std::vector<Site> sites_;

 private:
  struct Deferred {
    Label entry;
    SiteState state;
    std::function<void()> write;
  };

  std::vector<Deferred> deferred_;
  std::optional<SiteState> deferred_state_;  // While deferred code is written.
};

}  // namespace ijen::codegen
