// Finding threads by Thread.getId.
#pragma once

#include <span>
#include <vector>

#include "thread/thread.h"

namespace ijen::service {

// For each id its thread, or null if none such is alive. The id 0 means `self`. `threads` is from a ThreadList or a
// safepoint, and the result lasts as long as that.
std::vector<Thread*> find_threads(Thread& self, std::span<Thread* const> threads, std::span<const int64_t> ids);

}  // namespace ijen::service
