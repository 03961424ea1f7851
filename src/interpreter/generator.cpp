#include "interpreter/generator.h"

#include "base/fatal.h"
#include "code/attention_word.h"
#include "object/observer.h"
#include "templates/templates.h"

namespace ijen::codegen {
namespace {

uint8_t* make_table_of_stack_bytes() {
  using enum BasicType;
  auto* table = metaspace::permanent().make_array<uint8_t>(static_cast<size_t>(Void) + 1);
  for (const BasicType type : {Boolean, Char, Float, Double, Byte, Short, Int, Long, Reference, Void})
    table[static_cast<size_t>(type)] = slot_count(type) * frame::kSlotSize;
  return table;
}

bool has_wide_form(Op op) {
  return info(op).format == OperandFormat::Local || info(op).format == OperandFormat::Increment;
}

}  // namespace

InterpreterGenerator::InterpreterGenerator(CodeBuffer& buffer)
    : Tier(buffer, kFreeSlot + kVisibleSlots * frame::kSlotSize),
      buffer_(buffer),
      handler_positions_((code_is_debuggable ? 3 : 2) * kTableSize),
      tables_(metaspace::permanent().make_array<const uint8_t*>(handler_positions_.size())),
      stack_bytes_of_type_(make_table_of_stack_bytes()) {}

void InterpreterGenerator::generate() {
  as.trap();  // At position 0, so it is the handler of each byte that is no opcode.
  const uint32_t entry = as.position();
  write_counting_entry();
  const uint32_t uncounted_entry = as.position();
  write_entry();
  const uint32_t locking = as.position();
  write_locking_entry();
  const uint32_t resume = as.position();
  restore_registers();
  dispatch_current();
  write_branch_taking();
  const uint32_t attended = code_is_debuggable ? write_attending() : resume;
  for (int opcode = 0; opcode < kOpCount; ++opcode) write_handlers(static_cast<Op>(opcode));

  const Code* code =
      buffer_.install({.kind = CodeKind::Interpreter, .name = "interpreter", .instructions = {}, .sites = sites_});
  require(code != nullptr, "the code cache has no room for the interpreter");
  for (size_t i = 0; i < handler_positions_.size(); ++i) tables_[i] = code->start() + handler_positions_[i];
  shared_entries.interpreter = code->start() + entry;
  shared_entries.interpreter_uncounted = code->start() + uncounted_entry;
  shared_entries.interpreter_resume = code->start() + resume;
  shared_entries.interpreter_locking = code->start() + locking;
  shared_entries.interpreter_attended = code->start() + attended;
  for (size_t i = 0; i < std::size(return_positions_); ++i)
    shared_entries.interpreter_returns[i] = code->start() + return_positions_[i];
}

void InterpreterGenerator::write_handlers(Op op) {
  const auto opcode = static_cast<int>(op);
  as.align();
  handler_positions_[kPlainTable + opcode] = as.position();
  if (code_is_debuggable) {
    as.branch_if({I32, kFrame + frame::kAttention, HasAnyBitOf, debugging::attention_before(op)}, attend_);
    handler_positions_[kAttendedTable + opcode] = as.position();
  }
  if (op == Op::wide) {
    // kBytecode stays at the prefix, which is where the instruction starts.
    as.load(U8, kScratchA, kBytecode + 1);
    return jump_to_handler(kWideTable);
  }
  write_handler_body(op, false);

  if (!has_wide_form(op)) return;
  as.align();
  handler_positions_[kWideTable + opcode] = as.position();
  write_handler_body(op, true);
}

void InterpreterGenerator::write_handler_body(Op op, bool is_wide) {
  op_ = op;
  is_wide_ = is_wide;
  start_instruction();
  write_bytecode(*this, op);
  finish_instruction();
  write_deferred();
}

void InterpreterGenerator::start_instruction() {
  stack.reset(kVisibleSlots, [](int /*position*/) { return false; });
  has_dispatched_ = false;
}

void InterpreterGenerator::finish_instruction() {
  if (!has_dispatched_ && !info(op_).has(OpInfo::kEnds)) {
    settle_stack();
    dispatch_next();
  }
  has_dispatched_ = true;
}

// A wide instruction has a prefix beside its opcode, and each of its operands has twice the bytes.
int InterpreterGenerator::length() const { return is_wide_ ? 2 * info(op_).length : info(op_).length; }

void InterpreterGenerator::settle_stack() {
  stack.flush();
  const int popped = kVisibleSlots - stack.depth();
  if (popped != 0) as.load_address(kPointer, kFreeSlot, kFreeSlot + popped * frame::kSlotSize);
  start_instruction();
}

void InterpreterGenerator::dispatch_next() {
  as.load(U8, kScratchA, kBytecode + length());
  as.add(kPointer, kBytecode, length());
  jump_to_handler(kPlainTable);
}

void InterpreterGenerator::dispatch_current(int table) {
  as.load(U8, kScratchA, Address{kBytecode});
  jump_to_handler(table);
}

// Of the opcode in kScratchA.
void InterpreterGenerator::jump_to_handler(int table) {
  as.jump_to_address(kScratchA * sizeof(void*) + reinterpret_cast<intptr_t>(tables_ + table));
}

void InterpreterGenerator::write_case(const Condition& is_other_case, FunctionRef<void()> write) {
  const Label next_case = as.new_label();
  as.branch_if(is_other_case, next_case);
  const VirtualStack before = stack;
  write_last_case(write);
  stack = before;
  as.bind(next_case);
}

void InterpreterGenerator::write_last_case(FunctionRef<void()> write) {
  has_dispatched_ = false;
  write();
  finish_instruction();
}

// For the type in kScratchA. The commonest should be listed first.
void InterpreterGenerator::write_type_cases(std::initializer_list<BasicType> types,
                                            FunctionRef<void(BasicType)> write) {
  const std::span<const BasicType> all = types;
  for (const BasicType type : all.first(all.size() - 1))
    write_case({I32, kScratchA, NotEqual, static_cast<int>(type)}, [&] { write(type); });
  write_last_case([&] { write(all.back()); });
}

}  // namespace ijen::codegen
