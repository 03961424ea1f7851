#include "base/digest.h"

#include <nettle/sha2.h>

#include <initializer_list>

namespace ijen {
namespace {

// It goes first, so that no crafted bytes have the digest of a chain.
enum class DigestInput : uint8_t { Bytes, Chain };

Digest sha256_of(DigestInput input, std::initializer_list<std::span<const uint8_t>> parts) {
  sha256_ctx context;
  sha256_init(&context);
  sha256_update(&context, sizeof input, reinterpret_cast<const uint8_t*>(&input));
  for (const std::span<const uint8_t> part : parts) sha256_update(&context, part.size(), part.data());
  Digest digest;
  sha256_digest(&context, sizeof digest, reinterpret_cast<uint8_t*>(&digest));
  return digest;
}

}  // namespace

Digest Digest::of(std::span<const uint8_t> bytes) { return sha256_of(DigestInput::Bytes, {bytes}); }

Digest Digest::with(std::span<const uint8_t> bytes) const {
  return sha256_of(DigestInput::Chain, {{reinterpret_cast<const uint8_t*>(this), sizeof *this}, bytes});
}

}  // namespace ijen
