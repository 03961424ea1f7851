#include "x64/host/register_dump.h"

#include "code/optimized_info.h"

namespace ijen {

uint64_t* address_of_saved_register(ValueLocation location, const uint8_t** return_address) {
  x64::RegisterDump& dump = reinterpret_cast<x64::RegisterDump*>(return_address)[-1];
  uint64_t* bank = location.kind == ValueLocation::Kind::General ? dump.general : dump.floating;
  return &bank[location.index];
}

}  // namespace ijen
