// The flags of HotSpot 17 that Ijen knows by name only.
#pragma once

#include <span>

#include "base/flags.h"

namespace ijen {

enum class FlagSupport : uint8_t {
  Tuning,    // Only tunes HotSpot's insides, and is accepted in silence.
  LacksOn,   // Turning it on, or giving it a value, asks for a feature that Ijen lacks.
  LacksOff,  // Turning it off does.
};

struct HotSpotFlag {
  char name[54];
  FlagType type;
  FlagSupport support;
};

// Sorted by name.
std::span<const HotSpotFlag> hotspot_flag_table();

const HotSpotFlag* find_hotspot_flag(std::string_view name);

}  // namespace ijen
