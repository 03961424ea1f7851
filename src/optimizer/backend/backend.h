// From an optimized graph to machine code.
#pragma once

#include "machine/code_buffer.h"
#include "optimizer/ir/graph.h"

namespace ijen {

struct CodeRequest {
  // For an entry at a loop: how many words of the baseline frame hold its locals. Else 0.
  int osr_words;
  // By the broker's numbers. Those that are true stay in the code's table even if no node names them.
  std::vector<bool> kept_objects;
};

// Writes the code to `buffer`, and fills `info` but for its objects. Gives the broker's number of each entry in the
// table of objects, which starts the code and is left blank. It does not touch the heap. It may stop short if the
// graph's budget runs out.
std::vector<int> write_code(ir::Graph& graph, const CodeRequest& request, CodeBuffer& buffer, OptimizedInfo& info);

}  // namespace ijen
