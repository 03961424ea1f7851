// Which -XX flags the HotSpot of this JDK knows, so that a command line fails on Ijen only if it would fail there.
#pragma once

#include <string_view>

namespace ijen {

// If that HotSpot ignores the flag with a warning, the release that removed its support. Otherwise 0.
int release_that_dropped(std::string_view flag);

// Whether only another version of HotSpot has it.
bool is_flag_of_another_jdk(std::string_view flag);

}  // namespace ijen
