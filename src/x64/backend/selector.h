// Instruction selection: from the graph's nodes to instructions of the machine IR.
//
// The function for a node names an instruction's operands, and then gives emit() a lambda that will write the bytes
// once registers have been allocated. So what an instruction asks of the allocator stands beside the code that relies
// on it. A node may become several instructions, one after another.
//
// The nodes are visited backward. A pattern can therefore *cover* an input, by doing that input's work itself. The
// input then gets no instruction, since none has asked for its value.
#pragma once

#include <type_traits>
#include <vector>

#include "optimizer/backend/machine_ir.h"
#include "optimizer/backend/node_facts.h"
#include "x64/backend/literals.h"
#include "x64/backend/operands.h"

namespace ijen {

namespace x64 {
class Emitter;
}

// It may be written more than once.
class mir::Encoding {
 public:
  virtual void write(x64::Assembler& as, x64::Emitter& out) const = 0;

 protected:
  ~Encoding() = default;
};

namespace x64 {

using ir::Node;
using ir::Op;
using ir::Type;
using mir::Role;
using mir::ValueId;

Kind kind_of(const Node& node);

class Selector {
 public:
  // That of a node, or one that only the instructions know.
  struct ValueName {
    ValueName(const Node* of_node) : node(of_node) {}
    ValueName(ValueId own) : id(own) {}

    const Node* node = nullptr;
    ValueId id = mir::kNoValue;
  };

  Selector(mir::Function& function, Literals& literals);

  void run();
  // Whether an instruction needs the stack to be as in a frame.
  bool needs_frame() const { return needs_frame_; }

  // The operands of the next instruction. mir::Role says which may share a register.
  Virtual use(ValueName value, RegisterSet allowed = mir::kAnyRegister);
  Virtual use_late(ValueName value, RegisterSet allowed = mir::kAnyRegister);
  Virtual use_as(Role role, ValueName value, RegisterSet allowed = mir::kAnyRegister);
  Virtual define(ValueName value, RegisterSet allowed = mir::kAnyRegister);
  Virtual define_apart(ValueName value, RegisterSet allowed = mir::kAnyRegister);
  Virtual temporary(Kind kind, RegisterSet allowed = mir::kAnyRegister);
  // The instruction may change these general registers, and no other operand is in them.
  void use_in(ValueName value, const Reg& reg);
  void define_in(ValueName value, const Reg& reg);
  void clobber(const Reg& reg) { next_.clobbers |= mir::bit_of(reg.getIdx()); }

  // A register, a slot or a literal.
  Source anywhere(const Node* node, Role role = Role::Input, RegisterSet allowed = mir::kAnyRegister);
  // The same, or else the memory of a load that it covers. Other threads may write that, so it must be read only once.
  Source source(const Node* node, Role role = Role::Input, RegisterSet allowed = mir::kAnyRegister);
  Memory address_of(const Node& access, Role role = Role::Input);
  Literal literal(std::span<const uint8_t> bytes) { return literals_.add(bytes); }
  Literal literal(const Node* constant) { return literals_.add(*constant); }

  // Gives the next instruction a site, with the node's frame state. The VM can read the `operands` there too.
  const mir::Site* add_site(mir::Site::Form form, const Node* node, std::span<Node* const> operands = {});
  // The same for an access that stands for a null check. Null for any other.
  const mir::Site* add_site_if_faults(const Node& access);
  // See mir::Instruction.
  void lose_vectors() { next_.loses_vectors = true; }
  void read_flags() { next_.reads_flags = true; }
  void need_frame() { needs_frame_ = true; }

  // Ends the instruction. `write` takes the Assembler, and the Emitter as well if it needs that.
  template <class Write>
  void emit(Write write) {
    add_instruction(*function_.make<EncodingBy<Write>>(write));
  }

  ValueId new_value(Kind kind) { return function_.new_value(kind); }
  // Whether any instruction has asked for the node's value.
  bool is_needed(const Node& node) const { return function_.value_of_node[node.id] != mir::kNoValue; }
  const ir::Block& block() const { return *node_->block; }  // Of the node in hand.
  const ir::NodeFacts& facts() const { return facts_; }

  // Whether the input has no other user, and is in the block of the node in hand.
  bool can_cover(const Node* input) const { return input->block == node_->block && facts_.has_one_user(*input); }
  bool can_cover(const Node* input, Op op) const { return input->is(op) && can_cover(input); }
  // Whether it is a load that may happen in an instruction of the node in hand, of whatever size it is. If it stands
  // for a null check, that instruction must call cover_load() and change nothing before it reads the memory.
  bool can_cover_load(const Node* input) const;
  // Such a test needs no load barrier.
  bool can_cover_load_in_null_test(const Node* input) const;
  const mir::Site* cover_load(const Node* load);
  // Whether source() would cover it.
  bool can_fold(const Node* input) const;

 private:
  template <class Write>
  class EncodingBy final : public mir::Encoding {
   public:
    explicit EncodingBy(const Write& write) : write_(write) {}

    void write(Assembler& as, Emitter& out) const override {
      if constexpr (std::is_invocable_v<Write, Assembler&>) {
        write_(as);
      } else {
        write_(as, out);
      }
    }

   private:
    Write write_;
  };

  ValueId value_of(ValueName name);
  mir::Operand& add_operand(Role role, ValueName name, RegisterSet allowed);
  void add_fixed_operand(Role role, ValueName name, const Reg& reg);
  void add_instruction(const mir::Encoding& encoding);
  void add_site_value(const Node* node);
  bool needs_instructions(const Node& node) const;
  void select(const ir::Block& block);

  mir::Function& function_;
  Literals& literals_;
  const ir::NodeFacts facts_;
  std::vector<bool> is_covered_;  // By node, for the loads that stand for null checks.
  bool needs_frame_ = false;

  const Node* node_ = nullptr;
  mir::Instruction next_;
  std::vector<mir::Instruction> instructions_;  // Of the block, with the last first.

  std::vector<ValueId> site_values_;
  std::vector<const mir::Site*> last_site_of_;  // By node: the latest site that has its value.
};

}  // namespace x64
}  // namespace ijen
