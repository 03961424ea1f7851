// The versions of a method's optimized code that the run cache has, and which of them a run tries.
//
// A run may compile a method several times, as its speculations fail. Later versions speculate less but wait for more
// of the program, so the cache keeps a few, with the latest first. The next run takes the first whose findings hold,
// and if that fails in turn, only one that is later still. A run that does what the last one did compiles and writes
// nothing.
#pragma once

#include <span>

#include "optimizer/broker/broker.h"
#include "optimizer/builder/request.h"

namespace ijen {

enum class CachedCode : uint8_t { Installed, TooEarly, None };

// Any running thread may ask, as often as it likes.
CachedCode install_cached_code(Thread& thread, const OptimizeRequest& request);

// The fields whose numbers have been new in each of the last runs, as far as it has tried their versions.
std::vector<FieldMark> varying_fields(const OptimizeRequest& request);

// False if the cache does not take it. The entry is from write_portable_code().
bool save_version(const OptimizeRequest& request, std::span<const uint8_t> entry);

// At the safepoint that unloads classes.
void forget_versions_of_dead_classes();

}  // namespace ijen
