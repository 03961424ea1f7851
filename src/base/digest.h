// A 128-bit hash that stands for its input. It is XXH3: quick, and no defence against someone who seeks a collision.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace ijen {

struct Digest {
  uint64_t low = 0;
  uint64_t high = 0;

  static Digest of(std::span<const uint8_t> bytes);

  // Of this and then more. Two chains are equal only if all their parts are.
  Digest with(std::span<const uint8_t> bytes) const;
  Digest with(std::string_view text) const {
    return with(std::span(reinterpret_cast<const uint8_t*>(text.data()), text.size()));
  }
  template <class T>
  Digest with(const T& value) const requires(std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, Digest>) {
    return with(std::span(reinterpret_cast<const uint8_t*>(&value), sizeof value));
  }

  bool operator==(const Digest&) const = default;
};

}  // namespace ijen
