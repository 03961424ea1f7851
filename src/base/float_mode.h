// The processor's floating-point mode: how it rounds, whether it flushes tiny numbers to zero, and what it traps.
//
// Java has exactly one (JVMS 2.8). Native code that calls in may work in another, and gets that back afterwards.
#pragma once

#include <cstdint>

namespace ijen {

// The processor's folder defines the functions.
struct FloatMode {
  uint64_t controls;  // What the processor's control registers hold.
  bool is_of_java;

  // Round to nearest, keep tiny numbers, trap nothing. A process starts so.
  static FloatMode of_java();
  static FloatMode current();

  void apply() const;
};

class [[nodiscard]] InJavaFloatMode {
 public:
  InJavaFloatMode() {
    if (!callers_.is_of_java) [[unlikely]]
      FloatMode::of_java().apply();
  }
  ~InJavaFloatMode() {
    if (!callers_.is_of_java) [[unlikely]]
      callers_.apply();
  }
  InJavaFloatMode(const InJavaFloatMode&) = delete;
  InJavaFloatMode& operator=(const InJavaFloatMode&) = delete;

 private:
  const FloatMode callers_ = FloatMode::current();
};

}  // namespace ijen
