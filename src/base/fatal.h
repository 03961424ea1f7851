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

// An invariant that is checked in every build. Use assert() for those that only debug builds should pay for.
inline void require(bool condition, const char* invariant) {
  if (!condition) [[unlikely]]
    die(invariant);
}

}  // namespace ijen
