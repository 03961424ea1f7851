// The signals that faults raise: some are exceptions in disguise, and the rest end in a report.
#pragma once

namespace ijen {

void install_crash_handlers();

}  // namespace ijen
