// A result, or word that a Java exception is pending on the thread.
#pragma once

#include <type_traits>
#include <utility>

namespace ijen {

// What a function returns once it has made an exception pending.
struct [[nodiscard]] Thrown {};

template <class T = void>
class [[nodiscard]] Throws {
 public:
  Throws(Thrown /*thrown*/) {}
  template <class From>
  Throws(From&& value) requires std::is_convertible_v<From, T>  // NOLINT(bugprone-forwarding-reference-overload)
      : value_(std::forward<From>(value)), ok_(true) {}
  template <class From>
  Throws(Throws<From> other) requires(std::is_convertible_v<From, T> && !std::is_same_v<From, T>)
      : value_(other.take()), ok_(other.ok()) {}

  bool ok() const { return ok_; }
  // T{} after a failure.
  T take() { return std::move(value_); }

 private:
  T value_{};
  bool ok_ = false;
};

// Success is `return {};`.
template <>
class [[nodiscard]] Throws<void> {
 public:
  Throws() = default;
  Throws(Thrown /*thrown*/) : ok_(false) {}

  bool ok() const { return ok_; }
  void take() {}

 private:
  bool ok_ = true;
};

// The value of a Throws, or a return of its failure.
#define TRY(...)                    \
  ({                                \
    auto tried = (__VA_ARGS__);     \
    if (!tried.ok()) [[unlikely]] { \
      return ::ijen::Thrown{};      \
    }                               \
    tried.take();                   \
  })

}  // namespace ijen
