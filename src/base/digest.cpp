#include "base/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ijen {

Digest Digest::of(std::span<const uint8_t> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

Digest Digest::with(std::span<const uint8_t> bytes) const {
  const Digest pair[] = {*this, of(bytes)};
  return of({reinterpret_cast<const uint8_t*>(pair), sizeof pair});
}

}  // namespace ijen
