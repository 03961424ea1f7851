// AES (FIPS 197), one block at a time and in the modes CTR and CBC. The JDK expands the keys.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/vectors.h"

namespace ijen::leaves {
namespace {

constexpr int kAesBlock = 16;
// A round's latency is several times its cost, so this many independent blocks go through it together.
constexpr int kAesBatch = 8;

enum class Direction : uint8_t { Encrypt, Decrypt };

// The JDK keeps round keys as big-endian ints. For decryption, the last one comes first.
class RoundKeys {
 public:
  // False unless the cipher is AES and has a key.
  explicit RoundKeys(Ref<> cipher) {
    if (const Ref<IntArray> keys = known::AESCrypt_K.get_if_in(cipher)) {
      words_ = keys->data();
      rounds_ = keys->length() / 4 - 1;
    }
  }
  explicit operator bool() const { return rounds_ > 0; }

  template <Direction direction, int count>
  [[gnu::target("avx2,aes"), gnu::always_inline]] void apply(__m128i (&blocks)[count]) const {
    constexpr bool kEncrypts = direction == Direction::Encrypt;
    constexpr int kFirst = kEncrypts ? 0 : 1;
    const __m128i first = key(kFirst), last = key(kEncrypts ? rounds_ : 0);
#pragma GCC unroll 8
    for (__m128i& block : blocks) block ^= first;
    for (int round = 1; round < rounds_; ++round) {
      const __m128i middle = key(kFirst + round);
#pragma GCC unroll 8
      for (__m128i& block : blocks)
        block = kEncrypts ? _mm_aesenc_si128(block, middle) : _mm_aesdec_si128(block, middle);
    }
#pragma GCC unroll 8
    for (__m128i& block : blocks)
      block = kEncrypts ? _mm_aesenclast_si128(block, last) : _mm_aesdeclast_si128(block, last);
  }

  template <Direction direction>
  [[gnu::target("avx2,aes")]] __m128i applied_to(__m128i block) const {
    __m128i blocks[] = {block};
    apply<direction>(blocks);
    return blocks[0];
  }

  // Each vector is two blocks.
  [[gnu::target("avx2,vaes"), gnu::always_inline]] void encrypt_pairs(__m256i (&pairs)[kAesBatch]) const {
    const __m256i first = _mm256_broadcastsi128_si256(key(0)), last = _mm256_broadcastsi128_si256(key(rounds_));
#pragma GCC unroll 8
    for (__m256i& pair : pairs) pair ^= first;
    for (int round = 1; round < rounds_; ++round) {
      const __m256i middle = _mm256_broadcastsi128_si256(key(round));
#pragma GCC unroll 8
      for (__m256i& pair : pairs) pair = _mm256_aesenc_epi128(pair, middle);
    }
#pragma GCC unroll 8
    for (__m256i& pair : pairs) pair = _mm256_aesenclast_epi128(pair, last);
  }

 private:
  [[gnu::target("avx2")]] __m128i key(int index) const { return reverse_bytes_of_ints(load128(words_ + 4 * index)); }

  const int32_t* words_ = nullptr;
  int rounds_ = 0;
};

template <Direction direction>
[[gnu::target("avx2,aes")]] Value crypt_block(Ref<> cipher, Ref<ByteArray> in, int32_t in_start, Ref<ByteArray> out,
                                              int32_t out_start) {
  const RoundKeys keys(cipher);
  if (!keys || !holds(in, in_start, kAesBlock) || !holds(out, out_start, kAesBlock)) return kDeclined;
  store128(out->data() + out_start, keys.applied_to<direction>(load128(in->data() + in_start)));
  return {};
}

// Whether the Java code would read bytes that it has written, which whole blocks cannot imitate.
bool output_overtakes(const uint8_t* source, const uint8_t* target, int32_t size) {
  return source < target && target < source + size;
}

// Encrypts `count` whole blocks and moves past them. Gives the last block of the key stream.
template <int count>
[[gnu::target("avx2,aes"), gnu::always_inline]] inline __m128i count_blocks(const RoundKeys& keys,
                                                                            unsigned __int128& counter,
                                                                            const uint8_t*& source, uint8_t*& target) {
  const __m128i first = _mm_set_epi64x(counter >> 64, counter);
  __m128i blocks[count];
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) blocks[i] = reverse_bytes(_mm_add_epi64(first, _mm_set_epi64x(0, i)));
  keys.apply<Direction::Encrypt>(blocks);
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) store128(target + i * kAesBlock, blocks[i] ^ load128(source + i * kAesBlock));
  counter += count;
  source += count * kAesBlock;
  target += count * kAesBlock;
  return blocks[count - 1];
}

constexpr int kWideAesBatchSize = 2 * kAesBatch * kAesBlock;

// Encrypts `size` bytes, which are whole batches of pairs. The counter does not carry out of its low half.
[[gnu::target("avx2,vaes")]] void count_pairs(const RoundKeys keys, unsigned __int128 counter, const uint8_t* source,
                                              uint8_t* target, ptrdiff_t size) {
  __m256i counters = _mm256_set_epi64x(counter >> 64, counter + 1, counter >> 64, counter);
  for (ptrdiff_t at = 0; at < size;) {
    __m256i pairs[kAesBatch];
#pragma GCC unroll 8
    for (__m256i& pair : pairs) {
      pair = reverse_bytes_of_halves(counters);
      counters = _mm256_add_epi64(counters, _mm256_set_epi64x(0, 2, 0, 2));
    }
    keys.encrypt_pairs(pairs);
#pragma GCC unroll 8
    for (const __m256i pair : pairs) {
      store256(target + at, pair ^ load256(source + at));
      at += sizeof pair;
    }
  }
}

[[gnu::target("avx2,aes")]] Value crypt_counting(Ref<> mode, Ref<ByteArray> in, int32_t in_start, int32_t size,
                                                 Ref<ByteArray> out, int32_t out_start) {
  const RoundKeys keys(known::FeedbackCipher_embeddedCipher.get_if_in(mode));
  const Ref<ByteArray> counter_array = known::CounterMode_counter.get_if_in(mode);
  const Ref<ByteArray> stream_array = known::CounterMode_encryptedCounter.get_if_in(mode);
  if (!keys || !holds(counter_array, 0, kAesBlock) || !holds(stream_array, 0, kAesBlock)) return kDeclined;
  if (!known::CounterMode_used.is_in(mode) || !holds(in, in_start, size) || !holds(out, out_start, size))
    return kDeclined;
  const uint8_t* source = in->data() + in_start;
  const uint8_t* end = source + size;
  uint8_t* target = out->data() + out_start;
  int32_t used = known::CounterMode_used.get(mode);
  if (used < 0 || output_overtakes(source, target, size)) return kDeclined;

  uint8_t* stream = stream_array->data();
  while (used < kAesBlock && source != end) *target++ = *source++ ^ stream[used++];

  uint8_t* counter_bytes = counter_array->data();
  auto counter = static_cast<unsigned __int128>(load_big64(counter_bytes)) << 64 | load_big64(counter_bytes + 8);
  // At least a byte is left to the code below, which keeps the last block of the key stream.
  const ptrdiff_t wide_size = (end - source - 1) / kWideAesBatchSize * kWideAesBatchSize;
  const bool may_carry = static_cast<uint64_t>(counter) > UINT64_MAX - INT32_MAX;
  if (wide_size > 0 && !may_carry && processor_has(Feature::WideAes)) {
    count_pairs(keys, counter, source, target, wide_size);
    counter += wide_size / kAesBlock;
    source += wide_size;
    target += wide_size;
  }
  while (end - source >= kAesBlock) {
    // A batch does not carry out of the counter's low half.
    const bool fits = end - source >= kAesBatch * kAesBlock && static_cast<uint64_t>(counter) <= UINT64_MAX - kAesBatch;
    store128(stream, fits ? count_blocks<kAesBatch>(keys, counter, source, target)
                          : count_blocks<1>(keys, counter, source, target));
  }
  if (source != end) {
    store128(stream, keys.applied_to<Direction::Encrypt>(reverse_bytes(_mm_set_epi64x(counter >> 64, counter))));
    ++counter;
    for (used = 0; source != end; ++used) *target++ = *source++ ^ stream[used];
  }
  store128(counter_bytes, reverse_bytes(_mm_set_epi64x(counter >> 64, counter)));
  known::CounterMode_used.set(mode, used);
  return size;
}

// Gives the last block of cipher text.
template <int count>
[[gnu::target("avx2,aes"), gnu::always_inline]] inline __m128i unchain_blocks(const RoundKeys& keys, __m128i previous,
                                                                              const uint8_t* source, uint8_t* target) {
  __m128i blocks[count];
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) blocks[i] = load128(source + i * kAesBlock);
  keys.apply<Direction::Decrypt>(blocks);
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) {
    store128(target + i * kAesBlock, blocks[i] ^ previous);
    // After the store, as the Java code has it, in case they overlap.
    previous = load128(source + i * kAesBlock);
  }
  return previous;
}

template <Direction direction>
[[gnu::target("avx2,aes")]] Value crypt_chaining(Ref<> mode, Ref<ByteArray> in, int32_t in_start, int32_t size,
                                                 Ref<ByteArray> out, int32_t out_start) {
  const RoundKeys keys(known::FeedbackCipher_embeddedCipher.get_if_in(mode));
  const Ref<ByteArray> previous_array = known::CipherBlockChaining_r.get_if_in(mode);
  if (!keys || !holds(previous_array, 0, kAesBlock) || size % kAesBlock != 0) return kDeclined;
  if (!holds(in, in_start, size) || !holds(out, out_start, size)) return kDeclined;
  const uint8_t* source = in->data() + in_start;
  uint8_t* target = out->data() + out_start;
  if (output_overtakes(source, target, size)) return kDeclined;

  __m128i previous = load128(previous_array->data());
  int32_t at = 0;
  if constexpr (direction == Direction::Encrypt) {
    for (; at < size; at += kAesBlock) {
      previous = keys.applied_to<direction>(previous ^ load128(source + at));
      store128(target + at, previous);
    }
  } else {
    for (; size - at >= kAesBatch * kAesBlock; at += kAesBatch * kAesBlock) {
      previous = unchain_blocks<kAesBatch>(keys, previous, source + at, target + at);
    }
    for (; at < size; at += kAesBlock) previous = unchain_blocks<1>(keys, previous, source + at, target + at);
  }
  store128(previous_array->data(), previous);
  return size;
}

// The mode's object holds all that one piece leaves for the next. What would make a piece decline, the first shows.
template <auto crypt>
Value crypt_any(Ref<> mode, Ref<ByteArray> in, int32_t in_start, int32_t size, Ref<ByteArray> out, int32_t out_start) {
  if (!is_long(size)) return crypt(mode, in, in_start, size, out, out_start);
  if (!holds(in, in_start, size) || !holds(out, out_start, size)) return kDeclined;
  if (output_overtakes(in->data() + in_start, out->data() + out_start, size)) return kDeclined;
  // So that a size which is no whole number of blocks shows in the first.
  const int32_t head = kPieceLength + size % kAesBlock;
  if (has_declined(crypt(mode, in, in_start, head, out, out_start))) return kDeclined;
  auto crypt_piece = [&](int32_t first, int32_t count) {
    crypt(mode, in, in_start + head + first, count, out, out_start + head + first);
    return true;
  };
  in_pieces({size - head}, crypt_piece, mode, in, out);
  return size;
}

template <auto crypt>
Leaf mode_leaf() {
  return with(Feature::Aes, {crypt_any<crypt>, kMayDecline | kMayPause});
}

}  // namespace

Leaf aes_encrypt_block_leaf() { return with(Feature::Aes, {crypt_block<Direction::Encrypt>, kMayDecline}); }
Leaf aes_decrypt_block_leaf() { return with(Feature::Aes, {crypt_block<Direction::Decrypt>, kMayDecline}); }
Leaf aes_ctr_leaf() { return mode_leaf<crypt_counting>(); }
Leaf aes_cbc_encrypt_leaf() { return mode_leaf<crypt_chaining<Direction::Encrypt>>(); }
Leaf aes_cbc_decrypt_leaf() { return mode_leaf<crypt_chaining<Direction::Decrypt>>(); }

}  // namespace ijen::leaves
