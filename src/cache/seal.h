// Sealing: encrypting bytes so that only a run that has what they were made from can read them.
//
// The key is the second half of a digest, such as that of a class's bytes. It is never on the disk, so a class that
// existed only in memory leaves nothing readable behind. The first half is public, and names the entry.
#pragma once

#include <span>
#include <vector>

#include "base/digest.h"

namespace ijen::cache {

// Sealed bytes are longer by this much, at their end.
inline constexpr size_t kSealSize = 32;

// The same bytes always give the same result.
std::vector<uint8_t> seal(const Digest& secret, std::span<const uint8_t> bytes);
// In place. False if they were sealed under another secret. It does not look for damage.
bool unseal(const Digest& secret, std::span<uint8_t> sealed);

}  // namespace ijen::cache
