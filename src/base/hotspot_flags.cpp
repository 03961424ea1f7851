#include "base/hotspot_flags.h"

#include <algorithm>

namespace ijen {
namespace {

constexpr HotSpotFlag kHotSpotFlags[] = {
#define HOTSPOT_FLAG(flag, kind, level, ...) \
  {.name = #flag, .type = FlagType::kind, .support = FlagSupport::level, __VA_ARGS__},
#include "base/hotspot_flags.def"
#undef HOTSPOT_FLAG
};

}  // namespace

std::span<const HotSpotFlag> hotspot_flag_table() { return kHotSpotFlags; }

const HotSpotFlag* find_hotspot_flag(std::string_view name) {
  const HotSpotFlag* end = std::end(kHotSpotFlags);
  const HotSpotFlag* found = std::lower_bound(
      kHotSpotFlags, end, name, [](const HotSpotFlag& flag, std::string_view wanted) { return flag.name < wanted; });
  return found != end && found->name == name ? found : nullptr;
}

}  // namespace ijen
