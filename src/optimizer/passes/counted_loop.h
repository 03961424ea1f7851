// A loop whose int counter moves by a constant step until it meets a limit that does not change.
#pragma once

#include <optional>

#include "optimizer/ir/graph.h"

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

// How many nodes a loop may run between two polls, which is about half a millisecond of work.
inline constexpr int64_t kMostWorkBetweenPolls = 1 << 21;

// In nodes. Nothing if a round may take any time, as one with a call, a copy or an inner loop may.
std::optional<int64_t> cost_of_round(const Loop& loop);

// Simplifies a pure node, and puts what is left of it at the end of the preheader.
Node* add_before(Graph& graph, const Loop& loop, Node* node);

inline bool has_poll(const Loop& loop) { return loop.header->nodes[0]->is(Op::Poll); }
inline void remove_poll(const Loop& loop) { loop.header->nodes.erase(loop.header->nodes.begin()); }

// An int as the sum of one or two values and a constant, which holds modulo 2^32.
struct IndexForm {
  static IndexForm of(Node* index);

  Node* first;
  Node* second;  // Or null.
  int64_t constant;
};

}  // namespace ijen::ir
