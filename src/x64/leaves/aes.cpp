// AES (FIPS 197), one block at a time and in the modes ECB, CTR and CBC. The JDK expands the keys.
#include <array>

#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/long_work.h"
#include "x64/leaves/features.h"
#include "x64/leaves/wide_vectors.h"

namespace ijen::leaves {
namespace {

constexpr int kAesBlock = 16;
// A round's latency is several times its cost, so this many independent blocks go through it together.
constexpr int kAesBatch = 8;

enum class Direction : uint8_t { Encrypt, Decrypt };

// One round, in each block of the vector.
template <Direction direction, bool is_last>
[[gnu::target("avx2,aes")]] inline void aes_round(Bits<16>& blocks, const Bits<16>& key) {
  if constexpr (direction == Direction::Encrypt) {
    blocks = is_last ? _mm_aesenclast_si128(blocks, key) : _mm_aesenc_si128(blocks, key);
  } else {
    blocks = is_last ? _mm_aesdeclast_si128(blocks, key) : _mm_aesdec_si128(blocks, key);
  }
}

template <Direction direction, bool is_last>
[[gnu::target("avx2,vaes")]] inline void aes_round(Bits<32>& blocks, const Bits<32>& key) {
  if constexpr (direction == Direction::Encrypt) {
    blocks = is_last ? _mm256_aesenclast_epi128(blocks, key) : _mm256_aesenc_epi128(blocks, key);
  } else {
    blocks = is_last ? _mm256_aesdeclast_epi128(blocks, key) : _mm256_aesdec_epi128(blocks, key);
  }
}

template <Direction direction, bool is_last>
[[gnu::target("avx512f,vaes")]] inline void aes_round(Bits<64>& blocks, const Bits<64>& key) {
  if constexpr (direction == Direction::Encrypt) {
    blocks = is_last ? _mm512_aesenclast_epi128(blocks, key) : _mm512_aesenc_epi128(blocks, key);
  } else {
    blocks = is_last ? _mm512_aesdeclast_epi128(blocks, key) : _mm512_aesdec_epi128(blocks, key);
  }
}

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

  template <Direction direction, class V, int count>
  [[gnu::always_inline]] void apply(V (&vectors)[count]) const {
    constexpr bool kEncrypts = direction == Direction::Encrypt;
    constexpr int kFirst = kEncrypts ? 0 : 1;
    V round_key;
    repeat_block(round_key, key(kFirst));
#pragma GCC unroll 8
    for (V& blocks : vectors) blocks ^= round_key;
    for (int round = 1; round < rounds_; ++round) {
      repeat_block(round_key, key(kFirst + round));
#pragma GCC unroll 8
      for (V& blocks : vectors) aes_round<direction, false>(blocks, round_key);
    }
    repeat_block(round_key, key(kEncrypts ? rounds_ : 0));
#pragma GCC unroll 8
    for (V& blocks : vectors) aes_round<direction, true>(blocks, round_key);
  }

  template <Direction direction>
  [[gnu::target("avx2,aes")]] __m128i applied_to(__m128i block) const {
    Bits<16> blocks[] = {block};
    apply<direction>(blocks);
    return blocks[0];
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

// Encrypts `count` whole blocks and moves past them. Gives the last block of the key stream.
template <int count>
[[gnu::target("avx2,aes"), gnu::always_inline]] inline __m128i count_blocks(const RoundKeys& keys,
                                                                            unsigned __int128& counter,
                                                                            const uint8_t*& source, uint8_t*& target) {
  const __m128i first = _mm_set_epi64x(counter >> 64, counter);
  Bits<16> blocks[count];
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

// The modes in which no block waits for another.
enum class Mode : uint8_t { Ecb, Ctr, CbcDecryption };

struct Stretch {
  const uint8_t* source;
  uint8_t* target;
  ptrdiff_t size;
  unsigned __int128 counter = 0;  // For CTR. It does not carry out of its low half.
};

// Does as many whole batches as the stretch has, and gives their size. CBC also reads the block before the source.
template <Mode mode, Direction direction, int size>
[[gnu::always_inline]] inline ptrdiff_t crypt_batches(const RoundKeys keys, const Stretch stretch) {
  Bits<size> counters, step;
  load(counters, std::array<int64_t, 8>{0, 0, 1, 0, 2, 0, 3, 0}.data());
  repeat_block(step, _mm_set_epi64x(stretch.counter >> 64, stretch.counter));
  counters += step;
  repeat_block(step, _mm_set_epi64x(0, size / kAesBlock));
  ptrdiff_t at = 0;
  while (stretch.size - at >= kAesBatch * size) {
    Bits<size> vectors[kAesBatch];
#pragma GCC unroll 8
    for (int i = 0; i < kAesBatch; ++i) {
      if constexpr (mode == Mode::Ctr) {
        vectors[i] = counters;
        reverse_bytes_of_blocks(vectors[i]);
        counters += step;
      } else {
        load(vectors[i], stretch.source + at + i * size);
      }
    }
    keys.apply<direction>(vectors);
#pragma GCC unroll 8
    for (const Bits<size>& blocks : vectors) {
      Bits<size> added = {};
      if constexpr (mode == Mode::Ctr) load(added, stretch.source + at);
      if constexpr (mode == Mode::CbcDecryption) load(added, stretch.source + at - kAesBlock);
      store(stretch.target + at, blocks ^ added);
      at += size;
    }
  }
  return at;
}

template <Mode mode, Direction direction>
[[gnu::target("avx2,vaes")]] ptrdiff_t crypt_32_wide(RoundKeys keys, Stretch stretch) {
  return crypt_batches<mode, direction, 32>(keys, stretch);
}

template <Mode mode, Direction direction>
[[gnu::target("avx512bw,vaes")]] ptrdiff_t crypt_64_wide(RoundKeys keys, Stretch stretch) {
  return crypt_batches<mode, direction, 64>(keys, stretch);
}

// Does as much of the stretch's start as suits vectors of several blocks, and gives how much that was.
template <Mode mode, Direction direction>
ptrdiff_t crypt_widely(RoundKeys keys, Stretch stretch) {
  if (stretch.size < kAesBatch * 32 || !processor_has(Feature::WideAes)) return 0;
  const ptrdiff_t done = processor_has(Feature::Avx512) ? crypt_64_wide<mode, direction>(keys, stretch) : 0;
  const Stretch rest{stretch.source + done, stretch.target + done, stretch.size - done,
                     stretch.counter + done / kAesBlock};
  return done + crypt_32_wide<mode, direction>(keys, rest);
}

template <Direction direction>
[[gnu::target("avx2,aes")]] Value crypt_separately(Ref<> mode, Ref<ByteArray> in, int32_t in_start, int32_t size,
                                                   Ref<ByteArray> out, int32_t out_start) {
  const RoundKeys keys(known::FeedbackCipher_embeddedCipher.get_if_in(mode));
  if (!keys || size % kAesBlock != 0 || !holds(in, in_start, size) || !holds(out, out_start, size)) return kDeclined;
  const uint8_t* source = in->data() + in_start;
  uint8_t* target = out->data() + out_start;
  if (output_overtakes(source, target, size)) return kDeclined;
  ptrdiff_t at = crypt_widely<Mode::Ecb, direction>(keys, {source, target, size});
  at += crypt_batches<Mode::Ecb, direction, kAesBlock>(keys, {source + at, target + at, size - at});
  for (; at < size; at += kAesBlock) store128(target + at, keys.applied_to<direction>(load128(source + at)));
  return size;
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
  const bool may_carry = static_cast<uint64_t>(counter) > UINT64_MAX - INT32_MAX;
  if (!may_carry) {
    // The array of the key stream goes stale, but it is read only while a part of its block is unused.
    const ptrdiff_t wide_size =
        crypt_widely<Mode::Ctr, Direction::Encrypt>(keys, {source, target, end - source, counter});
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
  Bits<16> blocks[count];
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
    // Wide batches read cipher text again after they have written, and need a block before their first.
    if (in != out && size > kAesBlock) {
      unchain_blocks<1>(keys, previous, source, target);
      at = kAesBlock;
      at += crypt_widely<Mode::CbcDecryption, direction>(keys, {source + at, target + at, size - at});
      previous = load128(source + at - kAesBlock);
    }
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
Leaf aes_ecb_encrypt_leaf() { return mode_leaf<crypt_separately<Direction::Encrypt>>(); }
Leaf aes_ecb_decrypt_leaf() { return mode_leaf<crypt_separately<Direction::Decrypt>>(); }
Leaf aes_ctr_leaf() { return mode_leaf<crypt_counting>(); }
Leaf aes_cbc_encrypt_leaf() { return mode_leaf<crypt_chaining<Direction::Encrypt>>(); }
Leaf aes_cbc_decrypt_leaf() { return mode_leaf<crypt_chaining<Direction::Decrypt>>(); }

}  // namespace ijen::leaves
