// The operands of an instruction, as its selection hands them to its encoding. They are made before registers are
// allocated, and are asked for their registers afterwards.
#pragma once

#include <optional>
#include <variant>

#include "x64/backend/literals.h"
#include "x64/backend/registers.h"

namespace ijen::x64 {

// A virtual register.
class Virtual {
 public:
  explicit Virtual(const mir::Operand& operand) : operand_(&operand) {}

  Kind kind() const { return operand_->kind; }
  Place place() const { return operand_->place; }

  Reg reg() const { return register_at(place(), kind()); }  // In the width of its kind.
  Reg32 r32() const { return Reg32(place()); }
  Reg64 r64() const { return Reg64(place()); }
  Xmm xmm() const { return as_vector(reg()); }  // An xmm, a ymm or a zmm.
  Xbyak::Opmask mask() const { return Xbyak::Opmask(place() - kFirstMask); }

 private:
  const mir::Operand* operand_;
};

// The address base + index * scale + offset. With neither register, the offset is from the running Thread.
struct Memory {
  std::optional<Virtual> base = {};
  std::optional<Virtual> index = {};
  int scale = 1;
  int32_t offset = 0;

  RegExp get() const;
};

// The nodes for such an address, or for a lea.
struct Sum {
  const ir::Node* base;
  const ir::Node* index;
  int scale = 1;
  int32_t offset = 0;
  const ir::Node* shift = nullptr;  // That which scales the index.
};

// Nothing unless the node adds a term to another that is shifted by 1, 2 or 3.
std::optional<Sum> as_scaled_sum(const ir::Node& node);

// What an instruction reads: a register, a slot, a literal, or the memory of a load that is folded into it.
class Source {
 public:
  Source(Virtual value) : from_(value) {}
  Source(Literal literal) : from_(literal) {}
  Source(Memory memory, int bits) : from_(Loaded{memory, bits}) {}

  RegisterOrMemory get() const;
  std::optional<Reg> reg() const;  // If it is a register.
  bool is_in(Virtual other) const;

 private:
  struct Loaded {
    Memory memory;
    int bits;
  };

  std::variant<Virtual, Literal, Loaded> from_;
};

// It writes nothing if the value is there already, and keeps the flags.
void copy_value(Assembler& as, Virtual to, const Source& from);

// The value of a Constant that fits in an instruction. The address of a class does not count, since it is another in
// each run.
std::optional<int32_t> immediate(const ir::Node* node);

// Only these write the address of a class or a method, and they note a relocation.
void move_address(Assembler& as, const Operand& to, const Class& klass);
void move_address(Assembler& as, const Operand& to, const Method& method);
void compare_address(Assembler& as, const Operand& with, const Class& klass);

}  // namespace ijen::x64
