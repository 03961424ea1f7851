// A call of a C function whose parameters are known only at run time, as those of a JNI method are.
//
// Integers and pointers fill one set of registers, and floating-point numbers another. An argument that finds its set
// full takes the next word on the stack. The processor's folder says how large the sets are, and makes the call.
#pragma once

#include <bit>
#include <cstdint>

namespace ijen {

class CCall {
 public:
  // The function's type says which of the two holds its result.
  struct Result {
    uint64_t general;
    double floating;
  };

  void add_general(uint64_t bits) {
    if (general_count_ < kGeneralRegisters) {
      general_[general_count_++] = bits;
    } else {
      stack_[stack_count_++] = bits;
    }
  }
  void add_floating(uint64_t bits) {
    if (floating_count_ < kFloatingRegisters) {
      floating_[floating_count_++] = std::bit_cast<double>(bits);
    } else {
      stack_[stack_count_++] = bits;
    }
  }

  Result run(void* function) const;

 private:
  static const int kGeneralRegisters;
  static const int kFloatingRegisters;
  static constexpr int kMostRegisters = 8;
  static constexpr int kMostOnStack = 256;

  template <int stack_words>
  Result run_with(void* function) const;

  int general_count_ = 0;
  int floating_count_ = 0;
  int stack_count_ = 0;
  uint64_t general_[kMostRegisters] = {};
  double floating_[kMostRegisters] = {};
  uint64_t stack_[kMostOnStack];  // Clearing it would cost more than the call.
};

}  // namespace ijen
