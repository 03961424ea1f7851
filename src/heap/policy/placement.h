// Where a new object starts its life.
#pragma once

#include <cstdint>

namespace ijen {

enum class Placement : uint8_t {
  Young,
  Tenured,  // In the old generation, for what is known to live long, such as a class's mirror.
};

}  // namespace ijen
