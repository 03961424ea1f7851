// Steps that several templates share, and those of which both tiers make the entry of a method.
#pragma once

#include "templates/tier.h"

namespace ijen::codegen {

// Load a link word into kScratchA or kScratchB, and link the instruction first if need be. The word of a static member
// is negated once its class is initialized, and comes out positive.
void load_link(Tier& tier, Link link, Register to);
void load_static_link(Tier& tier, Link link, Register to);

// As MacroAssembler::start_of(), and throws if the reference is null. The next operation must access the object.
Scaled start_of_non_null(Tier& tier, Register reference, Register temporary);
void load_class_of(MacroAssembler& as, Register to, Register object);
// Of the frame's method.
void load_own_class(MacroAssembler& as, Register to);

// Comes after enter_frame(). If the frame would reach further past the stack's limit than the VM can cope with, this
// leaves it again and throws StackOverflowError in the caller.
void refuse_huge_frame(MacroAssembler& as, Address new_stack_pointer, Register temporary);
// Once the frame is built, a method checks the stack and polls, and then takes its monitor.
void write_entry_check(Tier& tier);
void write_method_lock(Tier& tier, bool is_static);
// Stops for a safepoint if one has been asked for.
void write_poll(Tier& tier);

constexpr bool has_receiver(Op invoke) { return invoke != Op::invokestatic && invoke != Op::invokedynamic; }

}  // namespace ijen::codegen
