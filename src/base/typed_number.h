// A number of one kind, which is never taken for one of another kind.
//
// It reads as a plain integer, so that it can index an array or be printed. But only an explicit conversion makes one,
// and two of different kinds cannot be added or compared.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>

namespace ijen {

template <class Kind, std::integral Integer = int32_t>
class TypedNumber {
 public:
  TypedNumber() = default;
  template <std::integral Any>
  constexpr explicit TypedNumber(Any value) : value_(static_cast<Integer>(value)) {}
  // Tables keep a number in fewer bytes than code computes with.
  template <class Other>
  constexpr TypedNumber(TypedNumber<Kind, Other> same) : value_(static_cast<Integer>(static_cast<Other>(same))) {}
  constexpr operator Integer() const { return value_; }

  // Moving by a plain distance keeps the kind. The difference of two is a plain distance.
  constexpr TypedNumber operator+(std::integral auto distance) const { return TypedNumber(value_ + distance); }
  constexpr TypedNumber operator-(std::integral auto distance) const { return TypedNumber(value_ - distance); }
  constexpr TypedNumber& operator+=(std::integral auto distance) { return *this = *this + distance; }
  constexpr TypedNumber& operator-=(std::integral auto distance) { return *this = *this - distance; }
  constexpr TypedNumber& operator++() { return *this += 1; }
  constexpr TypedNumber operator++(int) { return ++*this - 1; }
  constexpr TypedNumber& operator--() { return *this -= 1; }

 private:
  Integer value_;
};

// clang-format off
#define IJEN_REFUSE_MIXED(op)                                                   \
  template <class A, class B, class I, class J> requires(!std::same_as<A, B>)   \
  void operator op(TypedNumber<A, I>, TypedNumber<B, J>) = delete;
IJEN_REFUSE_MIXED(+) IJEN_REFUSE_MIXED(-) IJEN_REFUSE_MIXED(==) IJEN_REFUSE_MIXED(!=)
IJEN_REFUSE_MIXED(<) IJEN_REFUSE_MIXED(<=) IJEN_REFUSE_MIXED(>) IJEN_REFUSE_MIXED(>=)
#undef IJEN_REFUSE_MIXED
// clang-format on

}  // namespace ijen

template <class Kind, class Integer>
struct std::hash<ijen::TypedNumber<Kind, Integer>> : std::hash<Integer> {};
