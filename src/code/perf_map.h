// The file from which perf learns the names of generated code, with -XX:+PerfMap.
#pragma once

#include <cstddef>
#include <string_view>

namespace ijen {

void add_to_perf_map(const void* start, size_t size, std::string_view name);

}  // namespace ijen
