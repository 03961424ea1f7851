// The signals that faults raise: some are exceptions in disguise, and the rest end in a report.
#pragma once

namespace ijen {

// False if the system refuses.
[[nodiscard]] bool install_crash_handlers();

}  // namespace ijen
