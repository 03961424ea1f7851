#include "object/secondary_table.h"

#include <algorithm>
#include <bit>
#include <bitset>

namespace ijen {
namespace {

// The room that it takes to avoid all collisions grows with the square of the count.
constexpr size_t kMostEntriesForEachType = 16, kMostEntries = 1024;
constexpr int kTriesForEachSize = 48;

uint32_t index_of(Meta<const Class> type, uint32_t multiplier, uint32_t mask) {
  return (type.bits() * multiplier >> SecondaryTable::kHashShift & mask) / sizeof(Secondary);
}

bool is_without_collision(std::span<const Meta<Class>> types, uint32_t multiplier, uint32_t mask) {
  std::bitset<kMostEntries> taken;
  for (const Class* type : types) {
    const uint32_t index = index_of(type, multiplier, mask);
    if (taken[index]) return false;
    taken[index] = true;
  }
  return true;
}

// A call through an interface tries the first entry before it hashes. So in a small table, where that is easy to find,
// the last of the types must come first. That is the first interface which the class declares.
bool has_likeliest_first(std::span<const Meta<Class>> types, uint32_t multiplier, uint32_t mask) {
  constexpr size_t kMostTypes = 3;
  return types.empty() || types.size() > kMostTypes || index_of(types.back().get(), multiplier, mask) == 0;
}

// They are odd, and between 2^30 and 2^31.
uint32_t multiplier_number(uint32_t number) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9, kLowest = 1 << 30;
  return kLowest + (number * kGoldenRatio % kLowest | 1);
}

}  // namespace

SecondaryTable SecondaryTable::of(std::span<const Meta<Class>> types, Arena& arena) {
  const size_t most = std::clamp<size_t>(kMostEntriesForEachType * types.size(), 1, kMostEntries);
  uint32_t tries = 0;
  for (size_t size = std::bit_ceil(types.size()); size <= most; size *= 2) {
    const uint32_t mask = (size - 1) * sizeof(Secondary);
    for (int i = 0; i < kTriesForEachSize; ++i) {
      const uint32_t multiplier = multiplier_number(++tries);
      if (!has_likeliest_first(types, multiplier, mask) || !is_without_collision(types, multiplier, mask)) continue;
      Secondary* entries = arena.make_array<Secondary>(size);
      for (Class* type : types) entries[index_of(type, multiplier, mask)].type = type;
      return {entries, multiplier, mask};
    }
  }
  Secondary* entries = arena.make_array<Secondary>(types.size());
  for (size_t i = 0; i < types.size(); ++i) entries[i].type = types[i];
  return {entries, 0, static_cast<uint32_t>(types.size() * sizeof(Secondary))};
}

std::span<Secondary> SecondaryTable::all() const {
  return {entries.get(), mask / sizeof(Secondary) + (multiplier != 0 ? 1 : 0)};
}

Secondary* SecondaryTable::find(const Class& type) const {
  const std::span<Secondary> candidates = multiplier != 0 ? all().subspan(index_of(&type, multiplier, mask), 1) : all();
  const auto found = std::ranges::find_if(candidates, [&](const Secondary& entry) { return entry.type == &type; });
  return found != candidates.end() ? &*found : nullptr;
}

}  // namespace ijen
