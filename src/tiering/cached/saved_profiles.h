// Profiles in the run cache.
//
// Cached code keeps the methods in it from being profiled, so a later compilation would know less of them than it does
// in a first run. For those methods, and no others, it is told what the run that made the code has seen.
#pragma once

#include "optimizer/profile/profile.h"

namespace ijen {

void note_hidden_by_cached_code(Method& method);

// `failures_known` is the mark of the compilation that asks; see profile.h.
void add_saved_profile(Method& method, Profile& profile, uint32_t failures_known);

// The methods are part of code that has been saved.
void save_profiles_later(std::span<const Meta<Method>> methods);

// Adds those to the cache. Both are for a running thread, and reach no safepoint.
bool has_unsaved_profiles();
void save_profiles();

// At the safepoint that unloads classes.
void forget_profiles_of_dead_classes();

}  // namespace ijen
