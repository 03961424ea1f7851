// x86-64 has two floating-point units, each with a mode of its own. SSE does nearly all the work, and the x87 computes
// remainders.
#include "base/float_mode.h"

namespace ijen {
namespace {

constexpr uint32_t kSseOfJava = 0x1f80;
constexpr uint16_t kX87OfJava = 0x037f;
// The part of MXCSR that records what has happened, and steers nothing.
constexpr uint32_t kSseExceptionFlags = 0x3f;

constexpr FloatMode mode_of(uint32_t sse, uint16_t x87) {
  return {.controls = uint64_t{x87} << 32 | sse,
          .is_of_java = (sse & ~kSseExceptionFlags) == kSseOfJava && x87 == kX87OfJava};
}

}  // namespace

FloatMode FloatMode::of_java() { return mode_of(kSseOfJava, kX87OfJava); }

FloatMode FloatMode::current() {
  uint32_t sse;
  uint16_t x87;
  asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
  return mode_of(sse, x87);
}

void FloatMode::apply() const {
  const auto sse = static_cast<uint32_t>(controls);
  const auto x87 = static_cast<uint16_t>(controls >> 32);
  // The x87 would trap at once for an old exception that the new mode unmasks, so those are cleared first.
  asm volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

}  // namespace ijen
