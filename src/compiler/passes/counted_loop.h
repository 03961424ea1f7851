// A loop whose int counter moves by a constant step until it meets a limit that does not change.
#pragma once

#include <optional>

#include "compiler/ir/graph.h"

namespace ijen::ir {

struct CountedLoop {
  static std::optional<CountedLoop> of(const Loop& loop);

  Node* counter;  // A phi of the header.
  int32_t step;
  // The loop goes on while `counter + tested_offset` is before `limit`, or at it if the limit is inclusive.
  int32_t tested_offset;
  Node* limit;
  bool is_inclusive;
  const Node* test;  // A Branch or a Guard that every round passes.

  Node* start() const { return (*counter)[0]; }
  // Whether the test has been passed in this round by the time that `node` runs.
  bool is_tested_before(const Node& node) const;
};

// An int as the sum of one or two values and a constant, which holds modulo 2^32.
struct IndexForm {
  static IndexForm of(Node* index);

  Node* first;
  Node* second;  // Or null.
  int64_t constant;
};

}  // namespace ijen::ir
