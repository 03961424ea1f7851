// A name or descriptor in modified UTF-8, with its hash.
//
// Names are not interned. They point into the class file that spells them and die with it, and since the hash is
// stored there too, comparing two that differ costs one comparison.
#pragma once

#include <cstdint>
#include <string_view>

namespace ijen {

class Name {
 public:
  constexpr Name() = default;
  // Borrows the text.
  explicit Name(std::string_view text) : Name(text, hash_of(text)) {}
  constexpr Name(std::string_view text, uint32_t hash)
      : data_(text.data()), size_(static_cast<uint32_t>(text.size())), hash_(hash) {}

  static uint32_t hash_of(std::string_view text);

  constexpr std::string_view text() const { return {data_, size_}; }
  constexpr uint32_t hash() const { return hash_; }
  constexpr bool empty() const { return size_ == 0; }

  constexpr bool operator==(const Name& other) const { return hash_ == other.hash_ && text() == other.text(); }
  constexpr bool operator==(std::string_view other) const { return text() == other; }

  struct Hash {
    size_t operator()(const Name& name) const noexcept { return name.hash(); }
  };

 private:
  const char* data_ = "";
  uint32_t size_ = 0;
  uint32_t hash_ = 0;
};

}  // namespace ijen
