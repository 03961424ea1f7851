// A class file with members but no bytecode. It serves tests of layers that know compiled Code, which therefore cannot
// include class_builder.h with its Code of bytecode.
#pragma once

#include <string>
#include <vector>

#include "classfile/parser.h"

namespace ijen {

// It is a native method if its descriptor is that of a method, and otherwise a field.
struct BareMember {
  std::string name;
  std::string descriptor;
  uint16_t flags = 0;
};

OwnedClassFile bare_class_file(std::string_view name, const std::vector<BareMember>& members);

}  // namespace ijen
