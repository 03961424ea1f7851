// Seeded property tests. The build sets RapidCheck's seed, so a failure repeats, and RC_PARAMS can choose another.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <initializer_list>
#include <vector>

namespace ijen {

// These draw for the running property. A failing case shrinks toward their first choices.
inline int any_between(int least, int most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}
inline bool any_bool() { return any_between(0, 1) == 1; }

template <class T>
T any_of(std::initializer_list<T> choices) {
  return choices.begin()[any_between(0, static_cast<int>(choices.size()) - 1)];
}

}  // namespace ijen
