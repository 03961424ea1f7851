// The machine IR, which lies between the graph and the bytes.
//
// It has the graph's blocks, each with a list of instructions in place of its nodes, and is in SSA form. The
// processor's back end selects the instructions. To the portable code here, an instruction is only what it asks of the
// registers: its operands, the registers that it changes, and its site. The register allocator gives each operand a
// place, and puts moves between the instructions.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <string>
#include <vector>

#include "base/bits.h"
#include "optimizer/ir/graph.h"

namespace ijen::mir {

// A register, in the back end's own numbering, or a slot of the frame.
using Place = int32_t;
using RegisterSet = uint64_t;

inline constexpr Place kNowhere = -1, kRegisterCount = 64;
inline constexpr RegisterSet kAnyRegister = ~RegisterSet{0};

constexpr bool is_register(Place place) { return place >= 0 && place < kRegisterCount; }
constexpr RegisterSet bit_of(Place reg) { return RegisterSet{1} << reg; }
constexpr bool has(RegisterSet set, Place place) { return is_register(place) && (set & bit_of(place)) != 0; }

template <class Visit>
void for_each_register(RegisterSet set, Visit visit) {
  // Each step clears the lowest bit that is set.
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

// The slot whose lowest byte is that many words below the frame's base.
constexpr Place slot_place(int words) { return kRegisterCount + words; }
constexpr int words_below_base(Place slot) { return slot - kRegisterCount; }
// Stands for a value's slot until the slots have been laid out.
inline constexpr Place kOwnSlot = slot_place(0);

enum class Kind : uint8_t { Int32, Int64, Reference, Float, Double, Vector16, Vector32, Vector64, Mask };

// The kinds of one bank compete for the same registers.
enum class Bank : uint8_t { General, Floating, Mask };
inline constexpr int kBankCount = 3;

constexpr Bank bank_of(Kind kind) {
  switch (kind) {
    case Kind::Int32:
    case Kind::Int64:
    case Kind::Reference: return Bank::General;
    case Kind::Mask: return Bank::Mask;
    default: return Bank::Floating;
  }
}

// In bytes.
constexpr int size_of(Kind kind) {
  switch (kind) {
    case Kind::Int32:
    case Kind::Reference:
    case Kind::Float: return 4;
    case Kind::Vector16: return 16;
    case Kind::Vector32: return 32;
    case Kind::Vector64: return 64;
    default: return 8;
  }
}

constexpr int words_in_slot(Kind kind) { return (size_of(kind) + 7) / 8; }

// The VM's stubs keep the registers of all other kinds.
constexpr bool is_vector_or_mask(Kind kind) { return size_of(kind) > 8 || kind == Kind::Mask; }

// What the allocator is told of the processor.
struct RegisterFile {
  RegisterSet general;
  RegisterSet floating;
  RegisterSet vectors;
  RegisterSet masks;
  // These are in none of the sets. A value waits in one while a cycle of moves is carried out.
  Place spare;
  Place spare_for_masks;
  RegisterSet swappable;  // Any two of them can be exchanged by one instruction.

  RegisterSet registers_for(Kind kind) const;
};

using ValueId = uint32_t;
inline constexpr ValueId kNoValue = UINT32_MAX;

struct Value {
  Kind kind;
  // A constant has no definition and no slot. It is made again wherever it is needed in a register. It is never a
  // vector or a mask.
  const ir::Node* constant = nullptr;
  const ir::Block* block = nullptr;  // That which defines it.
  Place slot = kNowhere;             // If it is ever spilled.
};

enum class Role : uint8_t {
  Input,        // It is read before the result is written.
  LateInput,    // It may be read after that, so the result is in another register.
  Temporary,    // It is apart from all other operands, and has no value.
  Result,       // It may take the register of an Input that is not needed afterwards.
  ResultApart,  // It is apart from all other operands.
};

struct Operand {
  Role role;
  Kind kind;
  bool may_be_in_slot = false;
  // It must be in the register `place`, which the instruction may change. No operand that is not fixed is there.
  bool is_fixed = false;
  ValueId value = kNoValue;
  RegisterSet allowed = kAnyRegister;
  Place place = kNowhere;

  // Liveness finds these, which hold after the instruction.
  bool is_last_use = false;  // For a result: nothing uses it.
  int16_t wish = kNowhere;   // The register that a later instruction needs it in.
  uint32_t next_use = 0;

  bool is_input() const { return role == Role::Input || role == Role::LateInput; }
  bool is_result() const { return role == Role::Result || role == Role::ResultApart; }
};

struct Holding {
  ValueId value;
  Place place;
  bool is_saved = false;  // The place is a register, and the value is known to be in its slot as well.
};

// Null if the value is not among them.
const Holding* find_holding(std::span<const Holding> holdings, ValueId value);

// A place where the VM may look at the frame.
struct Site {
  enum class Form : uint8_t {
    Exit,   // A path of its own leads to the VM, and does not come back.
    Fault,  // The instruction may fault before it has changed anything, and does not come back.
    Pause,  // A path of its own leads to the VM, which may collect, and back with the registers as they were.
    Call,   // No register is kept, and there may be a collection.
  };

  Form form;
  const ir::Node* node;             // It has the frame state. Null if the VM needs none.
  std::span<const ValueId> values;  // Those that the VM reads, wherever they are.

  // The allocator finds these. The site's own path stores each vector or mask among `registers` in its slot.
  std::span<Holding> registers = {};
  std::span<Holding> references = {};  // Each place that a collection must update.

  bool may_collect() const { return form == Form::Pause || form == Form::Call; }
};

struct Move {
  Place to;
  Place from;  // Nowhere for a constant.
  ValueId value;
  bool is_swap = false;
};

// A value that is not needed after an instruction.
struct Death {
  ValueId value;
  bool is_in_site;
};

// What writes an instruction's bytes. The back end defines it.
class Encoding;

struct Instruction {
  std::span<Operand> operands;
  RegisterSet clobbers = 0;  // It changes them, and they hold no operand that is not fixed.
  Site* site = nullptr;
  bool loses_vectors = false;  // It may run C++, which keeps no vector or mask in a register.
  bool reads_flags = false;    // The instruction before it has set them, so the moves between must keep them.
  const ir::Node* origin = nullptr;
  const Encoding* encoding = nullptr;

  std::span<const Death> deaths = {};  // Liveness finds them.
  std::span<Move> moves = {};          // The allocator's, which come before it.

  bool is_call() const { return site != nullptr && site->form == Site::Form::Call; }
  // The registers that it clobbers, and those of its fixed operands.
  RegisterSet fixed_registers() const;
};

struct Phi {
  ValueId value;
  std::span<const ValueId> inputs;  // In the order of the block's predecessors.
  Place place = kNowhere;
};

// Its last instruction leaves it. If that leads to a merge, it has no operands.
struct Block {
  std::span<Phi> phis;
  std::span<Instruction> instructions;
};

class Function {
 public:
  // The graph gives the edges, the loops and the frequencies. It must have no critical edge; see Layout.
  Function(const ir::Graph& control_flow, int reserved_words)
      : graph(control_flow),
        value_of_node(control_flow.node_count(), kNoValue),
        frame_words(reserved_words),
        blocks_(control_flow.blocks.size()) {}

  Block& operator[](const ir::Block& block) { return blocks_[block.id]; }
  const Block& operator[](const ir::Block& block) const { return blocks_[block.id]; }

  ValueId new_value(Kind kind, const ir::Node* constant = nullptr);
  Kind kind_of(ValueId value) const { return values[value].kind; }
  bool is_constant(ValueId value) const { return values[value].constant != nullptr; }
  // Where the VM finds one of the site's values, after allocation.
  Place place_at(const Site& site, ValueId value) const;

  // Adds to the instruction that is being made. The operand never moves.
  Operand& add_operand(const Operand& operand);
  // Those that have been added since the last call.
  std::span<Operand> take_operands();
  // Notes that the block defines the values of its phis and the results of its instructions.
  void set_contents(const ir::Block& block, std::span<const Phi> phis, std::span<const Instruction> instructions);

  // What these two give lives as long as the function, and is never destroyed.
  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<T>);
    return new (memory_.allocate(sizeof(T), alignof(T))) T{std::forward<Arguments>(arguments)...};
  }
  template <class Range, class T = std::ranges::range_value_t<Range>>
  std::span<T> copy(const Range& items) {
    if (items.empty()) return {};
    auto* first = static_cast<T*>(memory_.allocate(items.size() * sizeof(T), alignof(T)));
    std::uninitialized_copy(items.begin(), items.end(), first);
    return {first, items.size()};
  }

  const ir::Graph& graph;
  std::vector<Value> values;
  std::vector<ValueId> value_of_node;  // By the node's id. A node that no instruction needs has none.
  int frame_words;                     // Those that are reserved, and after allocation the slots too.

 private:
  std::pmr::monotonic_buffer_resource memory_{32 * KiB, &graph.budget};
  std::vector<Block> blocks_;
  std::span<Operand> operand_room_;
  size_t operands_added_ = 0;
};

// For a person. It shows the places and the moves, as far as there are any.
std::string to_text(const Function& function);

}  // namespace ijen::mir
