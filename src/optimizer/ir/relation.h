// The comparison of two values that a branch, a guard or a select makes.
#pragma once

#include <cstdint>

namespace ijen::ir {

// Below and Above compare integers without their signs. Subtype compares two classes.
enum class Relation : uint8_t { Eq, Ne, Lt, Ge, Gt, Le, Below, NotBelow, Above, NotAbove, Subtype, NotSubtype };

constexpr bool is_equality(Relation relation) { return relation == Relation::Eq || relation == Relation::Ne; }

constexpr bool is_signed_order(Relation relation) {
  return relation == Relation::Lt || relation == Relation::Le || relation == Relation::Gt || relation == Relation::Ge;
}

constexpr bool is_subtyping(Relation relation) {
  return relation == Relation::Subtype || relation == Relation::NotSubtype;
}

// Half of the relations are treated as the negations of the other half, so that each rule is written once.
constexpr bool is_negation(Relation relation) {
  return relation == Relation::Ne || relation == Relation::Ge || relation == Relation::Le ||
         relation == Relation::NotBelow || relation == Relation::NotAbove || relation == Relation::NotSubtype;
}

constexpr Relation negated(Relation relation) {
  using enum Relation;
  switch (relation) {
    case Eq: return Ne;
    case Ne: return Eq;
    case Lt: return Ge;
    case Ge: return Lt;
    case Gt: return Le;
    case Le: return Gt;
    case Below: return NotBelow;
    case NotBelow: return Below;
    case Above: return NotAbove;
    case NotAbove: return Above;
    case Subtype: return NotSubtype;
    case NotSubtype: return Subtype;
  }
  __builtin_unreachable();
}

// The relation that holds with the operands exchanged. Subtyping has none.
constexpr Relation mirrored(Relation relation) {
  using enum Relation;
  switch (relation) {
    case Lt: return Gt;
    case Gt: return Lt;
    case Le: return Ge;
    case Ge: return Le;
    case Below: return Above;
    case Above: return Below;
    case NotBelow: return NotAbove;
    case NotAbove: return NotBelow;
    default: return relation;
  }
}

struct Test {
  Relation relation = Relation::Eq;
  bool if_unordered = false;  // The test's answer if an operand is NaN.

  constexpr Test() = default;
  constexpr Test(Relation holds, bool for_nan = false) : relation(holds), if_unordered(for_nan) {}
  constexpr Test operator!() const { return {negated(relation), !if_unordered}; }
  constexpr Test swapped() const { return {mirrored(relation), if_unordered}; }
};

}  // namespace ijen::ir
