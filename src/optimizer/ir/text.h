// The IR as text, for -XX:PrintIR and for the tests of the passes. docs/optimizer.md explains how to read it.
#pragma once

#include <string>
#include <unordered_map>

#include "base/function_ref.h"
#include "optimizer/ir/graph.h"

namespace ijen::ir {

// What a text has called its values and blocks.
struct Names {
  std::unordered_map<const Node*, std::string> values;
  std::unordered_map<const Block*, std::string> blocks;
};

// Calls values and blocks by their ids.
std::string to_text(const Graph& graph);
// Calls them by their names, and numbers those that have none in the order in which they appear.
std::string to_text(const Graph& graph, Names names);

// Gives null if there is no class of that name.
using FindClass = FunctionRef<Class*(std::string_view name)>;

// Fills an empty graph, and notes the text's names. Gives what is wrong with the text, which is empty if nothing is.
// It reads all that to_text() writes, except for virtual objects.
std::string read_text(Graph& graph, Names& names, std::string_view text, FindClass find_class);

}  // namespace ijen::ir
