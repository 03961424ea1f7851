// Plain values, texts and arrays, one after another in the machine's own layout, for the cache and the boot image.
#pragma once

#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "base/bits.h"

namespace ijen {

class RecordWriter {
 public:
  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    append(&value, sizeof value);
  }
  template <class T>
  void put_array(std::span<const T> rows) {
    put(static_cast<uint32_t>(rows.size()));
    bytes_.resize(align_up(bytes_.size(), alignof(T)));
    append(rows.data(), rows.size_bytes());
  }
  void put_text(std::string_view text) { put_array(std::span(text.data(), text.size())); }

  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  void append(const void* start, size_t size) {
    bytes_.insert(bytes_.end(), static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(start) + size);
  }

  std::vector<uint8_t> bytes_;
};

// The bytes are aligned to 8, and have passed a checksum. Past their end it gives zeros and empty arrays.
class RecordReader {
 public:
  explicit RecordReader(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  template <class T>
  T get() {
    const uint8_t* start = take(sizeof(T));
    return start != nullptr ? load_unaligned<T>(start) : T{};
  }
  // These two point into the bytes.
  template <class T>
  std::span<const T> get_array() {
    const size_t count = get<uint32_t>();
    at_ = align_up(at_, alignof(T));
    const uint8_t* start = take(count * sizeof(T));
    return {reinterpret_cast<const T*>(start), start != nullptr ? count : 0};
  }
  std::string_view get_text() {
    const std::span<const char> text = get_array<char>();
    return {text.data(), text.size()};
  }

  bool is_at_end() const { return at_ >= bytes_.size(); }
  bool ran_past_end() const { return at_ > bytes_.size(); }

 private:
  const uint8_t* take(size_t size) {
    at_ += size;
    return ran_past_end() ? nullptr : bytes_.data() + at_ - size;
  }

  std::span<const uint8_t> bytes_;
  size_t at_ = 0;
};

}  // namespace ijen
