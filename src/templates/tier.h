// What a bytecode's template needs from the tier that it is written for.
//
// There is one template for each bytecode. The baseline compiler runs it for each instruction of a method, and answers
// these questions at once from the operands. The interpreter's generator runs it once for each opcode, and answers them
// with code that reads the operands when it runs.
#pragma once

#include <functional>

#include "classfile/bytecodes.h"
#include "templates/virtual_stack.h"
#include "x64/assembler/sequences.h"

namespace ijen::x64 {

// The words of a Slot that instructions read, by their offsets.
enum class Link : uint8_t { Resolved = 0, Instantiable = 4, Array = 8, Get = 4, Put = 12, Direct = 4 };

// What ldc may load.
enum class ConstantKind : uint8_t { Number, Class, Object, Computed };

enum class Certainty : uint8_t { No, Yes, Unknown };

class Tier {
 public:
  Assembler& as;
  VirtualStack stack;

  // Code for a rare case, written after the rest. Its calls describe the stack as it is now.
  Label defer(std::function<void()> write);
  Defer deferrer() {
    return [this](std::function<void()> write) { return defer(std::move(write)); };
  }
  Label defer_throw(Stub stub);
  // A call at which the thread may be stopped, or that may throw.
  void call_vm(Stub stub);
  // If the reference is null, the next instruction, which must access its object, throws instead.
  virtual void check_null(const Reg& reference) = 0;

  // Operands. None of these changes rbx.
  virtual void push_immediate(Op op) = 0;
  virtual void push_local(Op op, Kind kind) = 0;
  // May be based on rax.
  virtual RegExp local_to_write(Op op, Kind kind) = 0;
  virtual void increment_local() = 0;
  virtual void load_own_class(const Reg32& to) = 0;
  virtual void load_constants(Label ask_vm) = 0;      // Into rax.
  virtual void load_array_type(const Reg32& to) = 0;  // Of newarray.
  virtual void drop_dimensions() = 0;                 // Of multianewarray.
  // Where the instruction's copy of that word is. May be based on rcx.
  virtual RegExp link_word(Link link) = 0;

  // Each runs `write` for every case that can arise, and must be the last thing that a template does.
  virtual void for_field_type(FunctionRef<void(BasicType)> write) = 0;
  virtual void for_int_result_type(FunctionRef<void(BasicType)> write) = 0;
  virtual void for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) = 0;
  virtual void push_number(BasicType type) = 0;
  virtual RegExp constant_place() = 0;  // With the class's constants in rax.
  virtual Certainty field_is_volatile() = 0;

  // For the profile. The first changes rax, and the second rcx.
  virtual void note_whether_null(const Reg& /*reference*/) {}
  virtual void note_class(const Reg32& /*klass*/) {}

  // Control. The stack is flushed.
  virtual void branch(Op op, std::optional<Condition> condition) = 0;
  // If the next instruction is one of iflt, ifge, ifgt and ifle (or ifeq and ifne, if allowed), the tier may make it
  // the current one, so that a comparison branches without making an int first.
  virtual std::optional<Op> take_following_branch(bool allow_equality) = 0;
  virtual void switch_on(const Reg32& key) = 0;
  virtual void push_return_address(Op op) = 0;
  virtual void return_from_subroutine() = 0;
  // Calls `synchronized` if the method is, and else `locking` if it may have entered monitors.
  virtual void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) = 0;

  // Calls.
  virtual void load_receiver(const Reg32& to) = 0;
  // From the receiver's class in rax to the target in rbx.
  virtual void dispatch(bool through_interface) = 0;
  // Handles a linked call, an invokedynamic or the call of a signature-polymorphic method, up to call(); or says no.
  virtual bool prepare_linked_call(Op op) = 0;
  virtual bool calls_object_constructor() = 0;
  virtual void if_in_interface(FunctionRef<void()> write) = 0;
  // Of the method rbx, and pushes its result.
  virtual void call(Op op) = 0;

 protected:
  // The operand stack as a stack map describes it.
  struct SiteState {
    Bci bci;
    int depth_in_frame;
    uint8_t reference_registers;
  };

  Tier(Assembler& assembler, const Reg64& stack_base, int stack_offset)
      : as(assembler), stack(assembler, stack_base, stack_offset) {}
  ~Tier() = default;

  virtual void before_call(const SiteState& state) = 0;
  SiteState state() const;
  // `position` is the return address.
  void record_site(uint32_t position, bool operands_are_settled = false);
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
  std::optional<SiteState> deferred_state_;
};

// The templates.
void write_bytecode(Tier& tier, Op op);
void write_arithmetic(Tier& tier, Op op);    // iadd to dcmpg.
void write_array_access(Tier& tier, Op op);  // The loads and stores, and arraylength.
void write_field_access(Tier& tier, Op op);
void write_allocation(Tier& tier, Op op);
void write_type_test(Tier& tier, Op op);
void write_constant(Tier& tier, Op op);
void write_call(Tier& tier, Op op);

// Loads a link word into eax or ebx, linking the instruction first if need be. A `negated` word comes out positive.
void load_link(Tier& tier, Link link, const Reg32& to, bool negated = false);
// What a method does once its frame is built: checks the stack and polls; and takes its monitor.
void write_entry_check(Tier& tier);
void write_method_lock(Tier& tier, bool is_static);
void write_poll(Tier& tier);
// The condition under which an if instruction branches, after a signed comparison.
Condition condition_of(Op op);

}  // namespace ijen::x64
