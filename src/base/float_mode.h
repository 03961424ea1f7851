// The processor's floating-point mode: how it rounds, whether it flushes tiny numbers to zero, and what it traps.
//
// Java has exactly one (JVMS 2.8). Native code that calls in may work in another, and gets that back afterwards.
#pragma once

#include <cstdint>

namespace ijen {

struct FloatMode {
  static constexpr uint32_t kExceptionFlags = 0x3f;  // The part of MXCSR that records, and does not steer.

  uint32_t sse_control;
  uint16_t x87_control;  // For the remainder, which the C library computes there.

  // Round to nearest, keep tiny numbers, trap nothing. A process starts so.
  static constexpr FloatMode of_java() { return {0x1f80, 0x037f}; }

  static FloatMode current() {
    FloatMode mode;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.sse_control), "=m"(mode.x87_control));
    return mode;
  }

  bool is_of_java() const {
    return (sse_control & ~kExceptionFlags) == of_java().sse_control && x87_control == of_java().x87_control;
  }

  // The x87 would trap at once for an old exception that the new mode unmasks, so those are cleared first.
  void apply() const { asm volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(sse_control), "m"(x87_control) : "memory"); }
};

class [[nodiscard]] InJavaFloatMode {
 public:
  InJavaFloatMode() {
    if (!callers_.is_of_java()) [[unlikely]]
      FloatMode::of_java().apply();
  }
  ~InJavaFloatMode() {
    if (!callers_.is_of_java()) [[unlikely]]
      callers_.apply();
  }
  InJavaFloatMode(const InJavaFloatMode&) = delete;
  InJavaFloatMode& operator=(const InJavaFloatMode&) = delete;

 private:
  const FloatMode callers_ = FloatMode::current();
};

}  // namespace ijen
