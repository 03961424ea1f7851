// Stopping the process on a fault of the VM's own.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace ijen {

// Prints the message on stderr and aborts; the crash handler adds the Java stack.
[[noreturn, gnu::cold]] void die(std::string_view message);

template <class... Args>
[[noreturn, gnu::cold]] void fatal(fmt::format_string<Args...> format, Args&&... args) {
  die(fmt::vformat(format, fmt::make_format_args(args...)));
}

// For a feature that Ijen lacks and that the program cannot go on without.
[[noreturn, gnu::cold]] void not_built(std::string_view feature);

// The two ways out after a failure that has been reported. Each removes the process's files and calls the host's abort
// hook, and is safe in a signal handler.
[[noreturn, gnu::cold]] void abort_after_failure();
[[noreturn, gnu::cold]] void exit_after_failure();

// An invariant that is checked in every build. Use assert() for those that only debug builds should pay for.
inline void require(bool condition, const char* invariant) {
  if (!condition) [[unlikely]]
    die(invariant);
}

}  // namespace ijen
