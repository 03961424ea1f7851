// Generates the interpreter, by running each template once. interpreter/interpreter.h has the model.
//
// An instruction's operands are not known yet, so each answer to a template is code that reads them.
#pragma once

#include <initializer_list>

#include "code/shared_code.h"
#include "templates/tier.h"

namespace ijen::codegen {

class InterpreterGenerator final : public Tier {
 public:
  explicit InterpreterGenerator(CodeBuffer& buffer);

  void generate();

 private:
  // A template sees so many slots below kFreeSlot as its stack. None reaches deeper by itself.
  static constexpr int kVisibleSlots = 4;

  // The dispatch tables lie one after the other. Only debuggable code has the third, whose handlers start after their
  // test for attention.
  static constexpr int kTableSize = 256;
  static constexpr int kPlainTable = 0, kWideTable = kTableSize, kAttendedTable = 2 * kTableSize;

  // generator.cpp: handlers, and the way from each to the next.
  void write_handlers(Op op);
  void write_handler_body(Op op, bool is_wide);
  void start_instruction();
  void finish_instruction();
  int length() const;
  // Brings kFreeSlot up to date with what the template has pushed and popped.
  void settle_stack();
  void dispatch_next();
  void dispatch_current(int table = kPlainTable);
  void jump_to_handler(int table);
  // A handler that depends on a type has a case for each, which ends the instruction in its own way.
  void write_case(const Condition& is_other_case, FunctionRef<void()> write);
  void write_last_case(FunctionRef<void()> write);
  void write_type_cases(std::initializer_list<BasicType> types, FunctionRef<void(BasicType)> write);

  // frames.cpp: building a frame, and keeping it true for the VM and for a debugger.
  void write_counting_entry();
  void write_entry();
  void write_locking_entry();
  void allocate_frame(Register info);
  void fill_frame(Register info);
  void lock_if_synchronized(Register info);
  void set_first_attention();
  uint32_t write_attending();
  void before_call(const SiteState& state) override;
  void restore_registers();
  void load_method_info(Register to);
  void add_start_of_class_bytes(Register offset);
  void load_code_start(Register to);

  // operands.cpp
  Address pool_entry();
  Address use_of_pool_entry();
  void check_null(Scaled object) override;
  void push_immediate(Op op) override;
  void push_local(Op op, Kind kind) override;
  Address local_to_write(Op op, Kind kind) override;
  void increment_local() override;
  void load_array_type(Register to) override;
  void drop_dimensions() override;
  Address link_word(Link link) override;
  Certainty field_is_volatile() override { return Certainty::Unknown; }
  void for_field_type(FunctionRef<void(BasicType)> write) override;
  void for_int_result_type(FunctionRef<void(BasicType)> write) override;
  void for_constant(Op op, FunctionRef<void(ConstantKind, BasicType)> write) override;
  void push_number(BasicType type) override;
  void load_constant_object(Label ask_vm) override;

  // control.cpp
  void write_branch_taking();
  void jump(Op op) override;
  void branch_if(const Condition& condition) override;
  std::optional<Op> take_following_branch(bool /*allow_equality*/) override { return std::nullopt; }
  void switch_on(Register key) override;
  void push_return_address() override;
  void return_from_subroutine() override;
  void for_method_locks(FunctionRef<void()> synchronized, FunctionRef<void()> locking) override;
  bool may_be_constructor() override { return true; }

  // calls.cpp
  void load_argument_slots(Register to);
  void load_receiver(Register to) override;
  void dispatch(bool through_interface) override;
  bool is_linked_call(Op op) override;
  void prepare_linked_call(Op op) override;
  bool calls_object_constructor() override { return false; }
  void if_in_interface(FunctionRef<void()> write) override;
  void call(Op op) override;
  void pass_arguments(Register slots);
  void push_result();

  CodeBuffer& buffer_;
  std::vector<uint32_t> handler_positions_;  // What the tables will hold, once the code has an address.
  // These two are in metaspace, so that their addresses fit the offset of an Address.
  const uint8_t** tables_;
  uint8_t* stack_bytes_of_type_;  // How much of the operand stack a result of each BasicType takes.
  const Label take_branch_ = as.new_label();
  const Label attend_ = as.new_label();
  uint32_t return_positions_[std::size(shared_entries.interpreter_returns)] = {};

  // Of the handler that is being written.
  Op op_ = Op::nop;
  bool is_wide_ = false;
  bool has_dispatched_ = false;
};

}  // namespace ijen::codegen
