// A pointer to a method's code, which threads may read while one sets it.
//
// The boot image's code lies at another address in each run. Pointers to it are kept as odd offsets, so that a start
// need not write to every page that has one.
#pragma once

#include <atomic>
#include <cstdint>

namespace ijen {

class Code;

class CodePointer {
 public:
  static inline constinit uintptr_t imaged_code_start = 0;

  Code* load() const { return decode(bits_.load()); }
  operator Code*() const { return load(); }
  void store(Code* code) { bits_ = reinterpret_cast<uintptr_t>(code); }
  Code* exchange(Code* code) { return decode(bits_.exchange(reinterpret_cast<uintptr_t>(code))); }

  // For the boot image.
  void make_relative() {
    if (bits_ != 0) bits_ = bits_ - imaged_code_start + kRelative;
  }

 private:
  static constexpr uintptr_t kRelative = 1;

  static Code* decode(uintptr_t bits) {
    return reinterpret_cast<Code*>((bits & kRelative) != 0 ? bits - kRelative + imaged_code_start : bits);
  }

  std::atomic<uintptr_t> bits_;
};

}  // namespace ijen
