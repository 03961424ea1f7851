// A quick hash that finds damage. It is XXH3, and no defence against someone who seeks a collision: digest.h has that.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace ijen {

uint64_t checksum_of(std::span<const uint8_t> bytes);

template <class T>
uint64_t checksum_of_value(const T& value) {
  static_assert(std::has_unique_object_representations_v<T>);
  return checksum_of({reinterpret_cast<const uint8_t*>(&value), sizeof value});
}

// Of a structure that ends with its checksum.
template <class Part>
uint64_t checksum_of_part(const Part& part) {
  return checksum_of({reinterpret_cast<const uint8_t*>(&part), offsetof(Part, checksum)});
}

}  // namespace ijen
