// References to Java objects, and the untyped value of a frame slot.
//
// A reference is an object's address divided by the alignment of objects, in 32 bits, wherever it is: in a field, a
// frame, a register or a handle. See object/alignment.h.
//
// C++ has two types for it. A StoredRef is a place that the collector knows of, and a Ref is a copy that it does not.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/checks.h"
#include "base/fatal.h"
#include "base/function_ref.h"
#include "object/alignment.h"

namespace ijen {

class Object;

// When a Ref was made. It takes no room except in the checked build.
class RefBirth {
 public:
#ifdef NDEBUG
  constexpr void note() {}
  constexpr void check() const {}
#else
  constexpr void note() {
    if (!std::is_constant_evaluated()) epoch_ = checks::epoch;
  }
  constexpr void check() const {
    // One that generated code or a worker of the collector has made has no epoch.
    if (epoch_ == checks::kNoEpoch || checks::epoch == checks::kNoEpoch) return;
    require(epoch_ == checks::epoch, "a Ref is used after a place where its object may have moved");
    require(checks::thread_state != checks::ThreadState::Stopped, "a thread uses a Ref while it is stopped");
  }

 private:
  uint32_t epoch_ = checks::kNoEpoch;
#endif
};

// Good until the next call that takes a Thread&, and the checked build traps a later use. Across one, use a Handle.
template <class T = Object>
class Ref {
 public:
  constexpr Ref() = default;
  constexpr Ref(std::nullptr_t) {}
  template <class Derived>
  constexpr Ref(Ref<Derived> other) requires std::is_base_of_v<T, Derived> : Ref(from_bits(other.bits())) {}
  explicit Ref(const T* object) : Ref(from_bits(reinterpret_cast<uintptr_t>(object) >> ref_shift())) {}

  static constexpr Ref from_bits(uint32_t bits) {
    Ref ref;
    ref.bits_ = bits;
    if (bits != 0) ref.birth_.note();
    return ref;
  }
  constexpr uint32_t bits() const {
    birth_.check();
    return bits_;
  }

  T* get() const { return reinterpret_cast<T*>(uintptr_t{bits()} << ref_shift()); }
  T* operator->() const { return get(); }
  T& operator*() const { return *get(); }
  // Moving an object does not change this, so it may be asked at any time.
  constexpr explicit operator bool() const { return bits_ != 0; }

  // Unchecked.
  template <class Other>
  constexpr Ref<Other> as() const {
    return Ref<Other>::from_bits(bits());
  }

  template <class Other>
  constexpr bool operator==(Ref<Other> other) const {
    return bits() == other.bits();
  }

 private:
  uint32_t bits_ = 0;
  [[no_unique_address]] RefBirth birth_;
};

// A field, an element, a slot of a frame, a root, or an entry of the collector's own tables.
class StoredRef {
 public:
  constexpr StoredRef() = default;
  constexpr StoredRef(std::nullptr_t) {}
  // From a Ref or a Handle.
  template <class From>
  constexpr StoredRef(const From& from) requires std::is_convertible_v<From, Ref<>> : bits_(Ref<>(from).bits()) {}

  constexpr operator Ref<>() const { return as<Object>(); }
  // Unchecked.
  template <class T>
  constexpr Ref<T> as() const {
    return Ref<T>::from_bits(bits_);
  }

  constexpr uint32_t bits() const { return bits_; }
  Object* get() const { return as<Object>().get(); }
  Object* operator->() const { return get(); }
  Object& operator*() const { return *get(); }
  constexpr explicit operator bool() const { return bits_ != 0; }

  constexpr bool operator==(const StoredRef& other) const = default;
  template <class T>
  constexpr bool operator==(Ref<T> other) const {
    return bits_ == other.bits();
  }

 private:
  uint32_t bits_ = 0;
};

template <class T>
inline constexpr bool kIsRef = false;
template <class T>
inline constexpr bool kIsRef<Ref<T>> = true;

// What a value of type T is in memory.
template <class T>
using Stored = std::conditional_t<kIsRef<T>, StoredRef, T>;

// Is shown each place that holds a reference, null or not, and may change it.
using RefVisitor = FunctionRef<void(StoredRef&)>;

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
  constexpr Value(StoredRef ref) : bits_(ref.bits()) {}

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
