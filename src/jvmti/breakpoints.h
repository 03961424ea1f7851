// Breakpoints and watched fields. They change only at a safepoint, so a running thread reads them with no lock.
//
// A method is watched, and so interpreted, while it has a breakpoint or names a field like one that is watched.
#pragma once

#include <span>

#include "jvmti/env.h"
#include "object/class.h"

namespace ijen::jvmti {

bool has_breakpoint(const Env& env, Method& method, Bci bci);
const uint8_t* stop_map_of(Method& watched);
bool may_be_watched_field(const MemberRef& reference);
bool is_watched_by(const Env& env, const Field& field, jvmtiEvent event);

void watch_field_users_in(Thread& thread, Class& klass);  // It has just been linked.
void clear_breakpoints_and_watches(Thread& thread, const Env& env);

// These are for a safepoint. Redefinition clears a class's breakpoints.
void review_redefined_classes(std::span<Thread* const> threads, std::span<Class* const> classes);
void forget_breakpoints_of_dead_classes();

}  // namespace ijen::jvmti
