#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ijen {

uint64_t checksum_of(std::span<const uint8_t> bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

}  // namespace ijen
