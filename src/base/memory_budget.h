// The memory that the whole process may use: -XX:MaxRAM, or the limit of its cgroup.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ijen {

// Nothing if there is no limit but the machine's.
std::optional<size_t> memory_budget();

// How much more the process can touch and still keep a safe distance from the budget, which there is. Negative if it
// has come closer than that. It reads the kernel's figures, which takes some microseconds.
int64_t room_in_budget();

}  // namespace ijen
