// The operand stack while code is being written: where each slot's value is, so far.
//
// A value is in its frame slot, in a register, or not yet anywhere because it is a constant or a copy of a local. Those
// in the frame are always the bottom of the stack, so a stack map needs only their number and a mask of registers.
// A register that is popped or allocated belongs to the instruction until it ends. Any operation may change rdx; none
// changes the flags or another scratch register.
#pragma once

#include <optional>
#include <vector>

#include "x64/assembler/assembler.h"

namespace ijen::x64 {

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

// A value that an instruction only reads.
class Source {
 public:
  explicit Source(int32_t immediate) : immediate_(immediate) {}
  explicit Source(const Reg& reg) : register_(reg) {}
  explicit Source(const Address& address) : address_(address) {}

  std::optional<int32_t> immediate() const { return immediate_; }
  bool in_memory() const { return address_.has_value(); }
  const Operand& operand() const { return address_ ? static_cast<const Operand&>(*address_) : register_; }

 private:
  std::optional<int32_t> immediate_;
  std::optional<Address> address_;
  Reg register_;
};

class VirtualStack {
 public:
  // Slot i is at [base + offset - 8i].
  VirtualStack(Assembler& as, const Reg64& base, int offset) : as_(&as), base_(base), offset_(offset) {}

  // Starts over with slots that are all in the frame.
  void reset(int depth, FunctionRef<bool(int position)> holds_reference);
  void end_instruction() { owned_ = 0; }

  int depth() const { return static_cast<int>(entries_.size()); }
  RegExp top_slot() const { return slot(depth() - 1); }
  int depth_in_frame() const { return in_frame_; }
  uint8_t reference_registers() const { return references_ & (owned_ | on_stack_); }

  // Of the kind's width: 32 or 64 bits, or an Xmm.
  Reg allocate(Kind kind);
  Reg pop(Kind kind);
  Source pop_source(Kind kind);
  // Never an immediate.
  Source pop_operand(Kind kind);
  void pop_to_local(Kind kind, const RegExp& local);
  void drop(int slots);
  // Copies the int or reference that has `above` slots above it.
  void peek(const Reg32& to, int above);

  // A register that the instruction owns is handed over; any other is copied.
  void push(Kind kind, const Reg& value);
  void push_constant(Kind kind, int64_t bits);
  void push_local(Kind kind, int index);
  // Takes `count` slots off and puts them back as `order` lists them, 0 being the deepest.
  void rearrange(int count, std::initializer_list<int> order);

  bool has_copy_of_local() const;
  // Before the local changes.
  void detach_from_local(int index);
  void flush();
  // Pops a call's arguments into their places, and leaves nothing else in a register. Changes rax.
  void pop_arguments(int slots);

 private:
  enum class Place : uint8_t { Frame, Register, Constant, Local };
  struct Entry {
    Kind kind;
    Place place;
    int64_t value;  // The slot's position, the register's number, the constant's bits or the local's index.
  };

  // Registers are numbered: kStackRegisters, then the Xmms.
  static constexpr int kGeneralCount = std::size(kStackRegisters);
  static Reg register_for(int number, Kind kind);
  static int number_of(const Reg& reg);

  RegExp slot(int position) const;
  RegExp memory_of(const Entry& entry) const;
  Entry take(Kind kind);
  int take_register(Kind kind);
  Reg to_register(const Entry& entry, Kind kind);
  void push_entry(Entry entry);
  void load(const Reg& to, const Entry& entry);
  void store(const RegExp& to, const Entry& entry);
  void spill_one();

  Assembler* as_;
  Reg64 base_;
  int offset_;
  std::vector<Entry> entries_;
  int in_frame_ = 0;
  uint16_t on_stack_ = 0;
  uint16_t owned_ = 0;
  uint16_t references_ = 0;
};

}  // namespace ijen::x64
