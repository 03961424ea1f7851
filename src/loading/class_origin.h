// What the journal keeps with each class. See journal/origins.h.
#pragma once

#include "base/arena.h"

namespace ijen {

struct Moment;

enum class Stage : uint8_t { Loading, Linking, Initializing, Count };

struct ClassOrigin {
  Meta<const char> source;  // A URL, or null.
  Meta<Moment> moments[static_cast<int>(Stage::Count)];
};

}  // namespace ijen
