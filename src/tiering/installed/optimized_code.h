// All the optimized code that there is: putting it to use, taking it out of use, and freeing it.
#pragma once

#include "code/code.h"
#include "code/optimized_info.h"
#include "optimizer/broker/inquiry.h"
#include "thread/handle.h"

namespace ijen {

// Optimized code starts with a table of the objects that it names. `table` has the inquiry's number for each entry.
void fill_object_table(Code& code, std::span<const int> table, const Inquiry& inquiry);
// Puts the code to use, in the place of any of an earlier stage. False, and the code is freed, if one of its
// assumptions has been broken meanwhile or code that is as good has taken its place. No safepoint.
bool publish(Code& code, FunctionRef<bool()> call_sites_are_unchanged);
// Null if there is none. It may be freed at the next safepoint.
const Code* optimized_code_in_use(Method& method, Bci osr_bci);
const void* osr_entry_of(Method& method, Bci bci);  // Or null.

// No call enters it any more. False if that was so already. No safepoint.
bool retire(const Code& code);
// For a class whose initializer has ended. No safepoint.
void retire_code_that_assumed_initializing(Class& klass);
// Invalid code is retired, and its frames are deoptimized too. This is for a method that has just been overridden.
void invalidate_code_that_assumed_final(Thread& thread, Method& method);
// After the call site's target has been changed.
void invalidate_code_that_folded(Thread& thread, Handle<> call_site);
// Whether it is retired, and its frames would gain by leaving it: better code has replaced it, or it is profiling code.
bool is_worth_leaving(const OptimizedInfo& info);
// Moves the frames of such code on. Any of it may have been freed already.
void invalidate_lingering_code(Thread& thread, std::span<const Code* const> lingering);

// How much of the code cache is held by code that is out of use.
size_t retired_code_size();

// For the collector, at any time; see HeapClient.
void visit_keepers_of_code(RefVisitor update);
void make_code_recent_if(FunctionRef<bool(Ref<>)> may_move);
void visit_constants_of_live_code(FunctionRef<bool(Ref<>)> is_alive, RefVisitor mark);
// Of code whose class or one of whose objects is dead. It has no frames, since those keep all of them alive.
void retire_code_that_names_the_dead(FunctionRef<bool(Ref<>)> is_alive);
std::vector<Code*> unlist_code_that_names_the_dead(FunctionRef<bool(Ref<>)> is_alive);

// These are for a safepoint.
void invalidate_code_for_agent(FunctionRef<bool(const Code&)> is_affected);
void visit_objects_in_code(RefVisitor update);
void visit_objects_in_recent_code(RefVisitor update, FunctionRef<bool(Ref<>)> may_move);
void free_optimized_code(FunctionRef<bool(const Code*)> has_frames, bool even_if_in_use);

}  // namespace ijen
