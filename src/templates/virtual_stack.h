// The operand stack while code is being written: where each slot's value is, so far.
//
// A value is in its frame slot, in a register, or not yet anywhere because it is a constant or a copy of a local. So
// `iload_1; iconst_2; iadd` writes no code until the addition, which then reads the local and the constant directly.
// The values in the frame are always the bottom of the stack, so a stack map needs only their number and a mask of the
// registers that hold references.
//
// A register that is popped or allocated belongs to the instruction until it ends. Any operation may change kScratchD,
// and no other scratch register.
#pragma once

#include <initializer_list>
#include <span>
#include <vector>

#include "base/function_ref.h"
#include "machine/macro_assembler.h"

namespace ijen::codegen {

enum class Kind : uint8_t {
  Int,
  Long,
  Float,
  Double,
  Reference,
  Unknown,  // Eight bytes that the collector will not have to look at while they are out of the frame.
  Padding,  // The second slot of a long or a double.
};

constexpr bool is_wide(Kind kind) { return kind == Kind::Long || kind == Kind::Double; }
constexpr bool is_floating(Kind kind) { return kind == Kind::Float || kind == Kind::Double; }

constexpr Kind kind_of(BasicType type) {
  switch (type) {
    case BasicType::Long: return Kind::Long;
    case BasicType::Float: return Kind::Float;
    case BasicType::Double: return Kind::Double;
    case BasicType::Reference: return Kind::Reference;
    default: return Kind::Int;
  }
}

constexpr MachineType machine_type_of(Kind kind) {
  switch (kind) {
    case Kind::Long:
    case Kind::Unknown: return I64;
    case Kind::Float: return F32;
    case Kind::Double: return F64;
    default: return I32;
  }
}

inline Address address_of_local(FrameSlot local) { return kFrame + frame::slot_offset(local); }

class VirtualStack {
 public:
  // Like the frame, the stack grows toward lower addresses from its `bottom` slot.
  VirtualStack(MacroAssembler& as, Address bottom) : as_(&as), bottom_(bottom) {}

  // Starts over with slots that are all in the frame.
  void reset(int depth, FunctionRef<bool(int position)> holds_reference);
  void end_instruction() { owned_ = 0; }

  int depth() const { return static_cast<int>(entries_.size()); }
  Address top_slot() const { return slot(depth() - 1); }
  int depth_in_frame() const { return in_frame_; }
  uint8_t reference_registers() const { return references_ & (owned_ | on_stack_); }

  Register allocate(Kind kind);
  Register pop(Kind kind);
  // For a value that the instruction only reads, which can stay where it is.
  Operand pop_operand(Kind kind);
  // The same, but a constant is brought into a register.
  Operand pop_variable(Kind kind);
  void pop_to_local(Kind kind, Address local);
  void drop(int slots);
  // Copies the int or reference that has `above` slots above it.
  void peek(Register to, int above);

  // A register that the instruction owns is handed over; any other is copied.
  void push(Kind kind, Register value);
  void push_constant(Kind kind, int64_t bits);
  void push_local(Kind kind, FrameSlot local);
  // Takes `count` slots off and puts them back as `order` lists them, 0 being the deepest.
  void rearrange(int count, std::initializer_list<int> order);

  bool has_copy_of_local() const;
  // Comes before the local changes, and gives its copies on the stack a place of their own.
  void detach_from_local(FrameSlot local);
  // Stores every value in its frame slot.
  void flush();
  // Pops a call's arguments into their places, and leaves nothing else in a register. Changes kScratchA.
  void pop_arguments(int slots);

 private:
  enum class Place : uint8_t { Frame, Register, Constant, Local };
  struct Entry {
    Kind kind;
    Place place;
    int64_t value;  // The slot's position, the index in kOperandRegisters, the constant's bits or the local's index.

    bool is_in_memory() const { return place == Place::Frame || place == Place::Local; }
    bool is_in_general_register() const { return place == Place::Register && value < kGeneralOperands; }
    bool is_in_floating_register() const { return place == Place::Register && value >= kGeneralOperands; }
  };
  // Has a bit for each of kOperandRegisters.
  using RegisterSet = uint16_t;

  Address slot(int position) const;
  Address memory_of(const Entry& entry) const;
  void load(MachineType type, Register to, const Entry& entry);
  void store(Address to, const Entry& entry);
  void spill_one();

  int take_register(Kind kind);
  Entry copy_to_register(const Entry& entry);
  Register to_register(const Entry& entry, Kind kind);
  Entry take(Kind kind);
  void note_on_stack(const Entry& entry);
  void push_slot(Entry entry);
  void push_value(Entry entry);
  void move_between_argument_registers(std::span<const Entry> arguments);

  MacroAssembler* as_;
  Address bottom_;
  std::vector<Entry> entries_;
  int in_frame_ = 0;
  RegisterSet on_stack_ = 0;
  RegisterSet owned_ = 0;  // By the current instruction.
  RegisterSet references_ = 0;
};

}  // namespace ijen::codegen
