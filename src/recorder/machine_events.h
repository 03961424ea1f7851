// The periodic events that tell of the machine and the process.
#pragma once

#include <span>

#include "recorder/periodic.h"

namespace ijen::recorder {

std::span<const PeriodicRow> machine_events();
// Since the last such event of the thread, which is the current one or cannot end meanwhile.
void record_load_of(Thread& thread, int64_t time);

}  // namespace ijen::recorder
