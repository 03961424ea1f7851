#include "code/optimized_info.h"

#include <algorithm>

namespace ijen {

const OptimizedSite* OptimizedInfo::site_at(uint32_t pc_offset) const {
  const auto found = std::partition_point(sites.begin(), sites.end(),
                                          [&](const OptimizedSite& site) { return site.pc_offset < pc_offset; });
  return found != sites.end() && found->pc_offset == pc_offset ? &*found : nullptr;
}

void append_number(std::vector<uint8_t>& bytes, uint64_t value) {
  for (; value >= 0x80; value >>= 7) bytes.push_back(value | 0x80);
  bytes.push_back(value);
}

uint64_t* address_of(ValueLocation location, uint8_t* frame, const uint8_t** return_address) {
  if (location.kind == ValueLocation::Kind::Slot) return reinterpret_cast<uint64_t*>(frame) - location.index;
  return address_of_saved_register(location, return_address);
}

}  // namespace ijen
