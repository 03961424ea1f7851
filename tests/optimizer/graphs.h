// A graph for a test, from text that may name the stand-in classes.
#pragma once

#include "optimizer/ir/checker.h"
#include "optimizer/ir/text.h"
#include "optimizer/stand_in_classes.h"

namespace ijen::ir {

struct TestGraph {
  // Gives what is wrong with the text.
  std::string read(std::string_view text) {
    std::string fault = read_text(graph, names, text, classes);
    if (fault.empty()) graph.analyze();
    return fault;
  }

  std::string text() const { return to_text(graph, names); }

  StandInClasses classes;
  Graph graph;
  Names names;
};

}  // namespace ijen::ir
