// Under a memory budget a stack is paid for as it deepens, since most threads touch a small part of theirs.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen {

inline constexpr size_t kStackStep = size_t{32} * 1024;

// The current thread's stack is paid for down to here, and a poll below it takes the slow path. 0 without a budget.
inline thread_local constinit uintptr_t stack_mark = 0;

}  // namespace ijen
