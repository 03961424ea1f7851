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

// A digest that stands for all that `name` does, and whose key also takes `secret`, though `name` be public.
inline Digest made_secret(Digest name, const Digest& secret) {
  name.words[2] ^= secret.words[2];
  name.words[3] ^= secret.words[3];
  return name;
}

// The same bytes always give the same result.
std::vector<uint8_t> seal(const Digest& secret, std::span<const uint8_t> bytes);
// For bytes that can be read from a file anyway. They are left as they are, and only the proof of the key is added.
std::vector<uint8_t> seal_without_hiding(const Digest& secret, std::span<const uint8_t> bytes);
// In place. False if they were sealed under another secret. It does not look for damage.
bool unseal(const Digest& secret, std::span<uint8_t> sealed);

}  // namespace ijen::cache
