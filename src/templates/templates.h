// The templates, each of which writes the machine code of a bytecode. templates/tier.h has the model.
//
// write_bytecode() is the table from each opcode to its template.
#pragma once

#include "templates/tier.h"

namespace ijen::codegen {

void write_bytecode(Tier& tier, Op op);

// arithmetic_templates.cpp
void write_operation(Tier& tier, Operation operation, Kind kind);
void write_division(Tier& tier, Operation operation, Kind kind);
void write_shift(Tier& tier, Operation operation, Kind kind);
void write_negation(Tier& tier, Kind kind);
void write_conversion(Tier& tier, Kind from, BasicType to);
void write_long_comparison(Tier& tier);
void write_floating_comparison(Tier& tier, Kind kind, int if_nan);

// control_templates.cpp
void write_test_branch(Tier& tier, Op op, Kind kind);       // Compares one value with 0 or null.
void write_comparing_branch(Tier& tier, Op op, Kind kind);  // Compares two values.
void write_jump(Tier& tier, Op op);
void write_switch(Tier& tier);
void write_return(Tier& tier, BasicType type);
// Of the object on top of the stack, which must not be null.
void write_object_stub(Tier& tier, Stub stub);
// What an if instruction asks.
Relation relation_of(Op op);

// access_templates.cpp
void write_array_length(Tier& tier);
void write_array_load(Tier& tier, BasicType type);
void write_array_store(Tier& tier, BasicType type);
void write_field_load(Tier& tier, bool is_static);
void write_field_store(Tier& tier, bool is_static);

// object_templates.cpp
void write_constant(Tier& tier, Op op);
void write_new(Tier& tier);
void write_new_array(Tier& tier, Op op);
void write_new_multi_array(Tier& tier);
void write_cast(Tier& tier);
void write_instanceof(Tier& tier);

// call_templates.cpp
void write_call(Tier& tier, Op op);

}  // namespace ijen::codegen
