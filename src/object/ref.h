// References to Java objects, and the untyped value of a frame slot.
//
// A reference is an object's address divided by 8, in 32 bits, wherever it is: in a field, a frame, a register or a
// handle. So the heap ends below 32 GiB, and generated code reaches a field with one address mode.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/function_ref.h"

namespace ijen {

class Object;

inline constexpr int kRefShift = 3;
inline constexpr size_t kObjectAlignment = size_t{1} << kRefShift;

// Good until the next call that takes a Thread&. Across one, use a Handle.
template <class T = Object>
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}
  template <class Derived>
  constexpr Ref(Ref<Derived> other) requires std::is_base_of_v<T, Derived> : bits_(other.bits()) {}
  explicit Ref(const T* object) : bits_(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(object) >> kRefShift)) {}

  static constexpr Ref from_bits(uint32_t bits) {
    Ref ref;
    ref.bits_ = bits;
    return ref;
  }
  constexpr uint32_t bits() const { return bits_; }

  T* get() const { return reinterpret_cast<T*>(uintptr_t{bits_} << kRefShift); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  constexpr explicit operator bool() const { return bits_ != 0; }

  // Unchecked.
  template <class Other>
  constexpr Ref<Other> as() const {
    return Ref<Other>::from_bits(bits_);
  }

  template <class Other>
  constexpr bool operator==(Ref<Other> other) const {
    return bits_ == other.bits();
  }

 private:
  uint32_t bits_ = 0;
};

template <class T>
inline constexpr bool kIsRef = false;
template <class T>
inline constexpr bool kIsRef<Ref<T>> = true;

// Is shown each place that holds a reference, null or not, and may change it.
using RefVisitor = FunctionRef<void(Ref<>&)>;

// An argument, a result or a local variable. Anything narrower than a long is in the low half.
class Value {
 public:
  constexpr Value() = default;
  template <class T>
  constexpr Value(T number) requires std::is_integral_v<T> : bits_(static_cast<uint64_t>(int64_t{0} + number)) {}
  constexpr Value(float number) : bits_(std::bit_cast<uint32_t>(number)) {}
  constexpr Value(double number) : bits_(std::bit_cast<uint64_t>(number)) {}
  template <class T>
  constexpr Value(Ref<T> ref) : bits_(ref.bits()) {}

  constexpr uint64_t bits() const { return bits_; }

  template <class T>
  constexpr T as() const {
    const auto low = static_cast<uint32_t>(bits_);
    if constexpr (kIsRef<T>) {
      return T::from_bits(low);
    } else if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(low);
    } else if constexpr (std::is_same_v<T, double>) {
      return std::bit_cast<double>(bits_);
    } else if constexpr (std::is_same_v<T, bool>) {
      return low != 0;
    } else {
      return static_cast<T>(bits_);
    }
  }
  template <class T = Object>
  constexpr Ref<T> ref() const {
    return as<Ref<T>>();
  }

 private:
  uint64_t bits_ = 0;
};

}  // namespace ijen
