// A *leaf* is a C++ function that stands in for a method of the JDK. It has no Java frame, and calls no Java code.
//
// It takes the method's argument slots, at most eight: the receiver first, and a long or a double followed by an unused
// one. It trusts their types and nothing else, so it declines wherever the Java code would throw.
#pragma once

#include <cstdint>

namespace ijen {

struct Leaf {
  // It may return kDeclined, and the method's own code then takes over. By then the leaf has changed nothing, or only
  // what that code will write again with the same values.
  static constexpr uint8_t kMayDecline = 0x1;
  // It writes to no object, so optimized code keeps what it knows of the heap across the call.
  static constexpr uint8_t kOnlyReads = 0x2;
  // It stops for a safepoint if it has much to do: see leaves/long_work.h.
  static constexpr uint8_t kMayPause = 0x4;

  static constexpr uint64_t kDeclined = uint64_t{1} << 62;

  Leaf() = default;
  template <class Function>
  Leaf(Function* body, uint8_t its_traits) : function(reinterpret_cast<const void*>(body)), traits(its_traits) {}

  explicit operator bool() const { return function != nullptr; }
  bool has(uint8_t trait) const { return (traits & trait) != 0; }

  const void* function = nullptr;
  uint8_t traits = 0;
};

// The functions that table.def names. One gives no leaf if this run cannot use it, as on an older processor.
namespace leaves {
#define INTRINSIC(method, names, nodes, entry) entry
#define LEAF(name) Leaf name();
#define STUB(...)
#define NONE
#include "intrinsics/table.def"
}  // namespace leaves

}  // namespace ijen
