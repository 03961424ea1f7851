#pragma once

#include <string>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

std::string to_text(const Graph& graph);
std::string read_text(Graph& graph, std::string_view text);

}  // namespace ijen::ir
