// The functions that select the instructions for each kind of node. selector.h says how they work.
#pragma once

#include "x64/backend/selector.h"

namespace ijen::x64 {

// selections.cpp: chooses among those below.
void select_node(Selector& s, const Node& node);

// integers.cpp
void select_addition(Selector& s, const Node& node);
void select_multiplication(Selector& s, const Node& node);
void select_and(Selector& s, const Node& node);
// Sub, Or and Xor, and whatever the three above have no better pattern for.
void select_integer_operation(Selector& s, const Node& node);
void select_minimum_or_maximum(Selector& s, const Node& node);
void select_high_product(Selector& s, const Node& node);
void select_division(Selector& s, const Node& node);
void select_shift(Selector& s, const Node& node);
void select_unary_on_integer(Selector& s, const Node& node);
void select_bit_count(Selector& s, const Node& node);
void select_masked_move(Selector& s, const Node& node);
void select_integer_conversion(Selector& s, const Node& node);
void select_narrowing(Selector& s, const Node& node);
// Writes an Add, a Sub, an And, an Or or an Xor. `right` is an Operand or an immediate.
template <class Right>
void write_integer_operation(Assembler& as, Op op, const Operand& left, const Right& right) {
  switch (op) {
    case Op::Add: return as.add(left, right);
    case Op::Sub: return as.sub(left, right);
    case Op::And: return as.and_(left, right);
    case Op::Or: return as.or_(left, right);
    default: return as.xor_(left, right);
  }
}

// floating.cpp
void select_floating_operation(Selector& s, const Node& node);
void select_floating_extreme(Selector& s, const Node& node);
void select_sign_change(Selector& s, const Node& node);
void select_root_or_rounding(Selector& s, const Node& node);
void select_multiply_add(Selector& s, const Node& node);
void select_floating_conversion(Selector& s, const Node& node);
void select_float16(Selector& s, const Node& node);
void select_reinterpretation(Selector& s, const Node& node);

// conditions.cpp
// Sets the flags for the node's test, and gives the condition under which that holds.
Condition select_test(Selector& s, const Node& node);
void select_choice(Selector& s, const Node& node);
void select_ordering(Selector& s, const Node& node);

// memory.cpp
void select_address(Selector& s, const Node& node);
bool has_load_barrier(const Node& access);
void select_load(Selector& s, const Node& node);
void select_store(Selector& s, const Node& node);
void select_fence_after(Selector& s, const Node& node);
void select_atomic_update(Selector& s, const Node& node);
void select_copy(Selector& s, const Node& node);

// objects.cpp
void select_allocation(Selector& s, const Node& node);
void select_box(Selector& s, const Node& node);
void select_new_error(Selector& s, const Node& node);
void select_lock(Selector& s, const Node& node);
void select_unlock(Selector& s, const Node& node);

// control.cpp
void select_guard(Selector& s, const Node& node);
void select_poll(Selector& s, const Node& node);
void select_goto(Selector& s, const Node& node);
void select_branch(Selector& s, const Node& node);
void select_switch(Selector& s, const Node& node);
// A Throw or a Deoptimize.
void select_exit(Selector& s, const Node& node);

// calls.cpp
void select_parameter(Selector& s, const Node& node);
void select_osr_local(Selector& s, const Node& node);
void select_call(Selector& s, const Node& node);
void select_caught(Selector& s, const Node& node);
void select_return(Selector& s, const Node& node);

// vectors.cpp
void select_vector_node(Selector& s, const Node& node);

}  // namespace ijen::x64
