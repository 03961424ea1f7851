// The periodic events that tell of the machine and the process.
#pragma once

#include <span>

#include "recorder/periodic.h"

namespace ijen::recorder {

std::span<const PeriodicRow> machine_events();

}  // namespace ijen::recorder
