// What an evacuation does about a reference into a part of the heap.
//
// Each chunk of the heap's addresses has a zone, which the plan sets before a pause. So the copying loop is the same
// for all collectors, and learns all that it needs of an object's place from one byte.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen::heap {

namespace zone_bit {
inline constexpr uint8_t kCollected = 0x80;  // What is not reached there is freed.
inline constexpr uint8_t kYoung = 0x40;
inline constexpr uint8_t kGroup = 0x20;  // Then the bits below it are the group's number.
inline constexpr uint8_t kLarge = 0x01;  // A large object stays where it is, and gets another zone when it is reached.
inline constexpr uint8_t kTurnsOld = 0x02;
}  // namespace zone_bit

enum class Zone : uint8_t {
  Old = 0,  // Nothing is done. Null is here too.
  Survivors = zone_bit::kYoung,
  CollectedYoung = zone_bit::kCollected | zone_bit::kYoung,
  CollectedOld = zone_bit::kCollected,
  LargeStayingYoung = CollectedYoung | zone_bit::kLarge,
  LargeTurningOld = LargeStayingYoung | zone_bit::kTurnsOld,
};

constexpr bool has_bit(Zone zone, uint8_t bit) { return (static_cast<uint8_t>(zone) & bit) != 0; }
constexpr bool is_collected(Zone zone) { return has_bit(zone, zone_bit::kCollected); }
constexpr bool is_young(Zone zone) { return has_bit(zone, zone_bit::kYoung); }
constexpr bool is_large(Zone zone) { return zone == Zone::LargeStayingYoung || zone == Zone::LargeTurningOld; }

// Each of G1's groups of old regions that a later pause will evacuate has a zone too. References into it are
// remembered.
inline constexpr size_t kMostGroups = zone_bit::kGroup;
constexpr bool is_group(Zone zone) { return has_bit(zone, zone_bit::kGroup); }
constexpr Zone zone_of_group(size_t group) { return static_cast<Zone>(zone_bit::kGroup | group); }
// Its bit in the table of remembered sets.
constexpr uint32_t bit_of_group(Zone zone) { return 1U << static_cast<uint8_t>(zone) % kMostGroups; }

}  // namespace ijen::heap
