#include "x64/backend/selector.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "optimizer/graphs.h"

namespace ijen::x64 {
namespace {

// Loads a field as %x, and gives how many instructions take its object, which the other nodes do not use.
int reads_of_field(const std::string& other_nodes) {
  ir::TestGraph test;
  EXPECT_EQ(test.read("entry: 1\n  %p:ref = Parameter class=Point non_null\n  %x:int = Load Point.x %p" + other_nodes),
            "");
  mir::Function function(test.graph, 0);
  Literals literals(std::vector<bool>{});
  Selector(function, literals).run();

  const ir::Block& block = *test.graph.blocks[0];
  const ValueId object = function.value_of_node[block.nodes[0]->id];
  auto is_object = [&](const mir::Operand& operand) { return operand.is_input() && operand.value == object; };
  int count = 0;
  for (const mir::Instruction& instruction : function[block].instructions) {
    if (std::ranges::any_of(instruction.operands, is_object)) ++count;
  }
  return count;
}

// The And takes the int itself. If the Convert also read the field, the two could see different values.
TEST(Selector, ReadsAFieldOnceThoughAPatternLooksThroughItsUser) {
  EXPECT_EQ(reads_of_field(R"(
  %wide:long = Convert %x
  %low:long = And %wide 4294967295L
  %sign:long = Sub %wide %low
  Return %sign)"),
            1);
}

}  // namespace
}  // namespace ijen::x64
