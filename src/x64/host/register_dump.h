// Every register, as the stub that serves the sites of optimized code saves them, just below its return address.
#pragma once

#include <cstdint>

namespace ijen::x64 {

struct RegisterDump {
  uint64_t floating[16];
  uint64_t general[16];
};

}  // namespace ijen::x64
