// The young collection: copies what lives in eden and the survivor space to the spare one, or to the old generation.
#pragma once

#include <array>

#include "heap/roots.h"
#include "heap/space/generations.h"

namespace ijen::heap {

// The bytes in the survivor space that have each age.
using AgeTable = std::array<size_t, status::kMaxAge + 1>;

// Promotes the objects that have reached the age `threshold`. The caller then empties the spaces that were copied from.
AgeTable scavenge(Generations& spaces, const Roots& roots, ReferenceProcessor& references, uint32_t threshold);

}  // namespace ijen::heap
