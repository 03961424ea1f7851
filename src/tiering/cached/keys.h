// What the run cache knows a method's profile and its optimized code by.
#pragma once

#include "cache/store.h"
#include "optimizer/builder/request.h"

namespace ijen {

// Whether the options let optimized code pass from one run to another.
bool caches_optimized_code();

cache::Key profile_key_of(const Method& method);
// It covers the method's class, the processor, the barriers and the options. The code's findings cover the rest.
cache::Key code_key_of(const OptimizeRequest& request);

}  // namespace ijen
