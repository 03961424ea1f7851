// VM.info: all that a report of a problem should say about a VM, gathered from the other commands and the kernel.
#pragma once

#include "service/commands.h"

namespace ijen::service {

Throws<std::string> describe_vm(Thread& thread, const CommandInput& input);

}  // namespace ijen::service
