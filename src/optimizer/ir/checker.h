// The rules that every pass must leave standing. -XX:+VerifyIR checks them after each one.
#pragma once

#include <string>

#include "optimizer/ir/graph.h"

namespace ijen::ir {

// Says what is wrong with an analyzed graph. The text is empty if nothing is.
std::string check(const Graph& graph);

}  // namespace ijen::ir
