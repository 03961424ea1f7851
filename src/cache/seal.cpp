// AES-128 in counter mode. The seal holds the first value of the counter, and the key stream's block for it as proof of
// the key; the bytes use the blocks after that. A seal that hides nothing has no counter, and the key itself as proof.
#include "cache/seal.h"

#include <nettle/aes.h>
#include <nettle/ctr.h>

#include <algorithm>

#include "base/bits.h"
#include "base/checksum.h"

namespace ijen::cache {
namespace {

using CipherBlock = std::array<uint8_t, AES_BLOCK_SIZE>;

struct Seal {
  CipherBlock counter;
  CipherBlock proof;
};
static_assert(sizeof(Seal) == kSealSize);

CipherBlock key_in(const Digest& secret) { return load_unaligned<CipherBlock>(&secret.words[2]); }

class Cipher {
 public:
  explicit Cipher(const Digest& secret) { aes128_set_encrypt_key(&key_, key_in(secret).data()); }

  // Entries that share a key must not share a key stream, so the counter follows from the bytes. It is encrypted, or it
  // would tell whether a guess at them is right.
  CipherBlock counter_for(std::span<const uint8_t> bytes) const {
    const uint64_t facts[] = {checksum_of(bytes), bytes.size()};
    CipherBlock counter;
    aes128_encrypt(&key_, sizeof facts, counter.data(), reinterpret_cast<const uint8_t*>(facts));
    return counter;
  }

  // These two move the counter on.
  void apply(CipherBlock& counter, std::span<const uint8_t> from, uint8_t* to) const {
    ctr_crypt(&key_, reinterpret_cast<nettle_cipher_func*>(aes128_encrypt), AES_BLOCK_SIZE, counter.data(), from.size(),
              to, from.data());
  }
  CipherBlock next_block(CipherBlock& counter) const {
    CipherBlock block{};
    apply(counter, block, block.data());
    return block;
  }

 private:
  aes128_ctx key_{};
};

}  // namespace

std::vector<uint8_t> seal(const Digest& secret, std::span<const uint8_t> bytes) {
  const Cipher cipher(secret);
  const CipherBlock first = cipher.counter_for(bytes);
  CipherBlock counter = first;
  std::vector<uint8_t> sealed(bytes.size() + kSealSize);
  store_unaligned(sealed.data() + bytes.size(), Seal{first, cipher.next_block(counter)});
  cipher.apply(counter, bytes, sealed.data());
  return sealed;
}

std::vector<uint8_t> seal_without_hiding(const Digest& secret, std::span<const uint8_t> bytes) {
  std::vector<uint8_t> sealed(bytes.size() + kSealSize);
  std::ranges::copy(bytes, sealed.begin());
  store_unaligned(sealed.data() + bytes.size(), Seal{{}, key_in(secret)});
  return sealed;
}

bool unseal(const Digest& secret, std::span<uint8_t> sealed) {
  if (sealed.size() < kSealSize) return false;
  auto [counter, proof] = load_unaligned<Seal>(sealed.last(kSealSize).data());
  if (counter == CipherBlock{}) return proof == key_in(secret);
  const Cipher cipher(secret);
  if (cipher.next_block(counter) != proof) return false;
  cipher.apply(counter, sealed.first(sealed.size() - kSealSize), sealed.data());
  return true;
}

}  // namespace ijen::cache
