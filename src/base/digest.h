// A SHA-256 digest. It stands for its input: nobody can find two inputs with one digest, or work back from it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace ijen {

struct Digest {
  std::array<uint64_t, 4> words = {};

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

  // For a name or a table's index, where a crafted collision does no harm.
  uint64_t start() const { return words[0]; }

  bool operator==(const Digest&) const = default;
};

}  // namespace ijen
