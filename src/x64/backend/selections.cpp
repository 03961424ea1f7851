#include "x64/backend/selections.h"

#include "base/fatal.h"

namespace ijen::x64 {
namespace {

void select_arithmetic(Selector& s, const Node& node) {
  if (is_floating(node.type) && (node.is(Op::Min) || node.is(Op::Max))) return select_floating_extreme(s, node);
  if (is_floating(node.type)) return select_floating_operation(s, node);
  switch (node.op) {
    case Op::Add: return select_addition(s, node);
    case Op::Mul: return select_multiplication(s, node);
    case Op::And: return select_and(s, node);
    case Op::Min:
    case Op::Max: return select_minimum_or_maximum(s, node);
    case Op::Div:
    case Op::Rem: return select_division(s, node);
    default: return select_integer_operation(s, node);
  }
}

// It only keeps the object in the frame, where collections find it.
void select_keep_alive(Selector& s, const Node& node) {
  s.anywhere(node[0]);
  s.emit([](Assembler& /*as*/) {});
}

}  // namespace

void select_node(Selector& s, const Node& node) {
  if (node.lanes != 0) return select_vector_node(s, node);
  switch (node.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Min:
    case Op::Max: return select_arithmetic(s, node);
    case Op::MulHigh:
    case Op::UnsignedMulHigh: return select_high_product(s, node);
    case Op::Shl:
    case Op::Shr:
    case Op::Ushr:
    case Op::RotateLeft: return select_shift(s, node);
    case Op::Neg:
    case Op::Abs:
    case Op::ReverseBytes:
      if (is_floating(node.type)) return select_sign_change(s, node);
      return select_unary_on_integer(s, node);
    case Op::Sqrt:
    case Op::Round: return select_root_or_rounding(s, node);
    case Op::MultiplyAdd: return select_multiply_add(s, node);
    case Op::BitCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return select_bit_count(s, node);
    case Op::CompressBits:
    case Op::ExpandBits: return select_masked_move(s, node);
    case Op::FromFloat16:
    case Op::ToFloat16: return select_float16(s, node);
    case Op::Convert:
      if (is_floating(node.type) || is_floating(node[0]->type)) return select_floating_conversion(s, node);
      return select_integer_conversion(s, node);
    case Op::Narrow: return select_narrowing(s, node);
    case Op::Reinterpret: return select_reinterpretation(s, node);
    case Op::Compare: return select_ordering(s, node);
    case Op::Select: return select_choice(s, node);

    case Op::Address: return select_address(s, node);
    case Op::Load: return select_load(s, node);
    case Op::Store: return select_store(s, node);
    case Op::CompareExchange:
    case Op::Exchange:
    case Op::FetchAdd: return select_atomic_update(s, node);
    case Op::Copy: return select_copy(s, node);
    case Op::Fence: return select_fence_after(s, node);

    case Op::New:
    case Op::NewArray: return select_allocation(s, node);
    case Op::Box: return select_box(s, node);
    case Op::NewError: return select_new_error(s, node);
    case Op::Lock: return select_lock(s, node);
    case Op::Unlock: return select_unlock(s, node);
    case Op::KeepAlive: return select_keep_alive(s, node);

    case Op::Guard: return select_guard(s, node);
    case Op::Poll:
    case Op::EntryCheck: return select_poll(s, node);
    case Op::Goto:
    case Op::Catch: return select_goto(s, node);
    case Op::Branch: return select_branch(s, node);
    case Op::Switch: return select_switch(s, node);
    case Op::Throw:
    case Op::Deoptimize: return select_exit(s, node);

    case Op::Parameter: return select_parameter(s, node);
    case Op::OsrLocal: return select_osr_local(s, node);
    case Op::Call: return select_call(s, node);
    case Op::Caught: return select_caught(s, node);
    case Op::Return: return select_return(s, node);

    case Op::Publish:
    case Op::Checkpoint: return;
    default: fatal("the back end has no instructions for a node");
  }
}

}  // namespace ijen::x64
