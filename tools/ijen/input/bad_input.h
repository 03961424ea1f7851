#pragma once

#include <stdexcept>

namespace ijen::tool {

inline constexpr int kBadInputStatus = 2;

// Ends the command with its message as one line on stderr, and kBadInputStatus.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ijen::tool
