// A loop whose int counter moves by a constant step until it meets a limit that does not change.
#pragma once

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

// for (counter = start; counter + tested_offset < limit; counter += step), or likewise with <=, > or >=.
struct CountedLoop {
  static std::optional<CountedLoop> of(const Loop& loop);

  Node* counter;  // A phi of the header.
  int32_t step;
  int32_t tested_offset;
  Node* limit;
  bool is_inclusive;  // The test is <= or >=.
  Node* test;

  Node* start() const { return counter->input(0); }
  bool rises() const { return step > 0; }
  int direction() const { return rises() ? 1 : -1; }
  // If not, the counter runs straight into its limit.
  bool may_wrap() const { return is_inclusive || std::abs(step) != 1 || tested_offset != 0; }
};

// An int as `first + second + constant`, which holds modulo 2^32.
struct IndexForm {
  static IndexForm of(Node* index);

  Node* first;
  Node* second;  // Or null.
  int64_t constant;
};

}  // namespace ijen::ir
