// The flags of HotSpot that Ijen knows by name only.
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
  char name[58];
  FlagType type;
  FlagSupport support;
  uint8_t since = 0;
  uint8_t until = UINT8_MAX;

  bool is_in_jdk(int version) const { return since <= version && version <= until; }
};

// Sorted by name.
std::span<const HotSpotFlag> hotspot_flag_table();

const HotSpotFlag* find_hotspot_flag(std::string_view name);

}  // namespace ijen
