// `ijen doctor`: what will go wrong on a class path, found without running anything.
#pragma once

#include <string>

namespace ijen::doctor {

struct Options {
  std::string class_path;  // As for `java -cp`.
  bool json = false;
};

// Prints the report. Returns 0 for a sound path and otherwise 1; throws BadInput for one that cannot be read.
int run(const Options& options);

}  // namespace ijen::doctor
