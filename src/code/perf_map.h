// The file from which perf learns the names of generated code: /tmp/perf-PID.map.
#pragma once

#include <string>

#include "code/code.h"

namespace ijen {

// With -XX:+PerfMap, adds a line for new code.
void add_to_perf_map(const Code& code);

// At a safepoint: the lines for all the code that there is now.
std::string perf_map_lines();
// An empty path is the one that perf reads. False, with the reason in errno, if the file cannot be written.
bool write_perf_map(std::string path, std::string_view lines);

}  // namespace ijen
