// A loop whose counter, an int or a long, moves by a fixed step until it meets a limit that does not change.
#pragma once

#include <cstdlib>
#include <optional>
#include <vector>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// A Branch that leaves the loop, or a Guard.
struct LoopTest {
  Node* node;
  Test to_go_on;  // What must hold of the node's inputs for the loop to go on.
};

// Those that every iteration passes, in the graph's order.
std::vector<LoopTest> tests_of_each_iteration(const Loop& loop);

// An *induction variable*: an integer phi of the header that each iteration changes by the same amount.
struct Induction {
  // Nothing if the value is none.
  static std::optional<Induction> of(const Loop& loop, const Node* value);

  Node* amount;
  bool is_subtracted;  // A constant amount never is.
};

// for (counter = start; counter + tested_offset < limit; counter += step), or likewise with <=, > or >=.
struct CountedLoop {
  static std::optional<CountedLoop> of(const Loop& loop);
  // If that test is what counts the loop.
  static std::optional<CountedLoop> by(const Loop& loop, const LoopTest& test);

  Node* counter;  // A phi of the header.
  // It is 0 unless it is a small constant. Nothing then shows that the counter moves toward its limit, or at all.
  int32_t step;
  int32_t tested_offset;
  Node* limit;
  bool rises;         // The test is < or <=.
  bool is_inclusive;  // The test is <= or >=.
  Node* test;

  Node* start() const { return counter->input(0); }
  int direction() const { return rises ? 1 : -1; }
  // If not, the counter runs straight into its limit.
  bool may_wrap() const { return is_inclusive || std::abs(step) != 1 || tested_offset != 0; }
};

// Whether any branch but the test that counts the loop leaves it.
bool has_other_exits(const Loop& loop, const CountedLoop& counted);

// An integer as `base + offset`.
struct BaseAndOffset {
  static BaseAndOffset of(Node* value);

  Node* base;
  int64_t offset;
};

// An integer as `first + second + constant`, where the sums may wrap around.
struct IndexForm {
  static IndexForm of(Node* index);

  Node* first;
  Node* second;  // Or null.
  int64_t constant;
};

}  // namespace ijen::ir
