// The back end's insides: the code for each node.
//
// An Int or a Ref in a register has zeros above it. A node's code takes all its registers before it sets the flags or
// describes a site, since taking one may move values.
#pragma once

#include <functional>

#include "optimizer/backend/backend.h"
#include "x64/assembler/arithmetic.h"
#include "x64/assembler/sequences.h"
#include "x64/backend/site_writer.h"

namespace ijen::x64 {

class Emitter {
 public:
  Emitter(ir::Graph& graph, const CodeRequest& request, Assembler& assembler, OptimizedInfo& info);
  std::vector<int> run();

 private:
  using Node = ir::Node;
  using Block = ir::Block;
  using Place = ir::Place;
  using Type = ir::Type;
  using Op = ir::Op;

  // A register, a slot or a literal.
  using Source = RegisterOrMemory;

  // emitter.cpp: operands, moves, sites and the walk.
  static Reg register_at(Place place, Type type);
  static Address slot_at(Place place, Type type);
  // A class is never an immediate. Only the three functions below write its address, and they note a relocation.
  static std::optional<int32_t> immediate(const Node* node);
  void move_address(const Operand& to, const Class& klass);
  void move_address(const Operand& to, const Method& method);
  void compare_address(const Operand& with, const Class& klass);
  Address literal(const Node* constant) const;
  Address literal_at(uint32_t offset, const Xbyak::AddressFrame& size) const;
  Reg use(Node* input) { return register_at(allocator_.use(input), input->type); }
  Source source(Node* input);
  Reg temporary(Type type) { return register_at(allocator_.temporary(type), type); }
  Reg result(Node& node) { return register_at(allocator_.result(node), node.type); }
  Reg result_apart(Node& node) { return register_at(allocator_.result_apart(node), node.type); }
  Reg result_from(Node& node, Node* input) { return register_at(allocator_.result_from(node, input), node.type); }
  void copy(const Reg& to, const Reg& from, Type type);
  void write_move(const ir::Move& move);
  void write_vector_move(const ir::Move& move);
  // Into rax.
  void load_scratch(Node* value);
  void write_constant(const Reg& to, const Node* constant);

  Label defer(std::function<void()> write);
  Defer deferrer() {
    return [this](std::function<void()> write) { return defer(std::move(write)); };
  }
  void call_vm(size_t site);
  // Out of line: asks the VM, and goes on at `resume`.
  Label slow_path(const Node& node, SiteAction action, Label resume, std::span<const ValueLocation> operands = {});
  Label exit_for(const Node& node);
  // The next instruction deoptimizes if it faults.
  void may_fault(const Node& node);
  void stress_exit(Label exit);

  void write_literals();
  void write_prologue();
  void align_if_loop_starts(const Block& block);
  void write_block(const Block& block);
  void repeat_header(const Block& header);
  void write_node(Node& node);

  // control.cpp
  Label label_of(const Block& block) const { return labels_[block.id]; }
  const Block* next_block() const;
  void jump(const Block& to);
  Condition compare(ir::Test test, Node* a, Node* b);
  // Takes its registers now, and gives what writes the jump.
  std::function<void(ir::Test, Label)> prepare_test(Node& node);
  void jump_unless_subtype(const Reg32& sub, const Node* super, const Reg32& super_register, Label no);
  void write_guard(Node& node);
  void write_select(Node& node);
  void write_branch(Node& node);
  void write_switch(Node& node);
  void search_cases(const Reg32& key, std::span<const ir::SwitchCase> cases, const Block& from);
  void write_poll(Node& node);
  void write_call(Node& node);
  void find_callee(const Node& call);
  void write_return(Node& node);

  // arithmetic.cpp
  void write_integer_operation(Node& node);
  void write_floating_operation(Node& node);
  void write_division(Node& node);
  void write_shift(Node& node);
  void write_masked_move(Node& node);
  void write_float16(Node& node);
  void write_unary(Node& node);
  void write_conversion(Node& node);
  void write_comparison(Node& node);

  // memory.cpp
  RegExp address_of(Node& access);
  bool is_fresh(const Node* object) const;
  void enqueue_overwritten(const Node& access, const RegExp& place);
  void mark_card(const Node& access, const RegExp& place);
  void write_load(Node& node);
  void write_store(Node& node);
  void write_fence_after(const Node& node);
  void write_atomic(Node& node);
  void write_copy(Node& node);
  void allocate(Node& node, Place place, std::span<Node*> lengths);
  void write_box(Node& node);
  void write_lock(Node& node);
  void write_unlock(Node& node);

  // vectors.cpp
  void write_vector_node(Node& node);
  void write_vector_load(Node& node);
  void write_vector_store(Node& node);
  void write_broadcast(Node& node);
  void write_reduction(Node& node);

  struct Deferred {
    Label entry;
    std::function<void()> write;
  };

  // Offsets of 16-byte masks among the literals.
  struct Masks {
    uint32_t sign;
    uint32_t magnitude;
  };

  ir::Graph& graph_;
  const CodeRequest& request_;
  Assembler& as;
  OptimizedInfo& info_;
  const ir::Layout layout_;
  const ir::Liveness liveness_;
  ir::AllocationChecker checker_;
  const std::function<void(const ir::Move&)> move_writer_;
  ir::Allocator allocator_;
  std::vector<int> object_numbers_;
  std::vector<int> table_;
  ir::SiteWriter sites_;

  std::unordered_map<int64_t, uint32_t> number_offsets_;
  Masks float_masks_ = {};
  Masks double_masks_ = {};
  std::vector<Label> labels_;
  std::vector<bool> is_skipped_;
  size_t layout_index_ = 0;
  bool falls_through_ = false;
  std::deque<Deferred> deferred_;
  Label stub_;
  const bool has_frame_;
  std::optional<std::pair<size_t, Label>> last_exit_;
  uint32_t frame_size_at_ = 0;
  std::vector<std::pair<size_t, const Block*>> landings_;
  // A store to them needs no barrier; see barrier::kLargestFreshObject.
  std::vector<const Node*> fresh_objects_;
};

}  // namespace ijen::x64
