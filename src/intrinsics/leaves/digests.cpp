// Where the JDK's message digests meet the compression functions.
#include "intrinsics/leaves/arguments.h"
#include "intrinsics/leaves/compression.h"
#include "intrinsics/leaves/long_work.h"

namespace ijen::leaves {
namespace {

template <class ItsWord>
struct Algorithm {
  using Word = ItsWord;
  static constexpr int kBlockSize = 16 * sizeof(Word);

  KnownField<Ref<PrimitiveArray<std::make_signed_t<Word>>>> state;
  int state_length;
  void (*compress)(Word* state, const uint8_t* blocks, size_t count);
};

constexpr Algorithm<uint32_t> kMd5{known::MD5_state, 4, compress_md5};
constexpr Algorithm<uint32_t> kSha1{known::SHA_state, 5, compress_sha1};
constexpr Algorithm<uint32_t> kSha256{known::SHA2_state, 8, compress_sha256};
constexpr Algorithm<uint64_t> kSha512{known::SHA5_state, 8, compress_sha512};

// Takes the blocks that start from `start` up to `last`, and gives where the next one starts.
template <auto& digest>
Value digest_range(Ref<> object, Ref<ByteArray> bytes, int32_t start, int32_t last) {
  constexpr int kBlockSize = std::remove_reference_t<decltype(digest)>::kBlockSize;
  using Word = typename std::remove_reference_t<decltype(digest)>::Word;
  if (start > last) return start;
  const int64_t count = (int64_t{last} - start) / kBlockSize + 1;
  auto state = digest.state.get_if_in(object);
  if (!holds(state, 0, digest.state_length) || !holds(bytes, start, count * kBlockSize)) return kDeclined;
  auto compress = [&](int64_t first, int64_t blocks) {
    digest.compress(reinterpret_cast<Word*>(state->data()), bytes->data() + start + first * kBlockSize, blocks);
    return true;
  };
  in_pieces({count, kPieceLength / kBlockSize}, compress, state, bytes);
  return start + count * kBlockSize;
}

template <auto& digest>
Value digest_block(Ref<> object, Ref<ByteArray> bytes, int32_t start) {
  return digest_range<digest>(object, bytes, start, start);
}

Value digest_any_range(Ref<> object, Ref<ByteArray> bytes, int32_t start, int32_t last) {
  if (kSha256.state.is_in(object)) return digest_range<kSha256>(object, bytes, start, last);
  if (kSha1.state.is_in(object)) return digest_range<kSha1>(object, bytes, start, last);
  if (kSha512.state.is_in(object)) return digest_range<kSha512>(object, bytes, start, last);
  return digest_range<kMd5>(object, bytes, start, last);
}

template <class Function>
Leaf digesting(Function* function, uint8_t more_traits = 0) {
  return can_compress_digests() ? Leaf(function, kMayDecline | more_traits) : Leaf();
}

}  // namespace

Leaf md5_leaf() { return digesting(digest_block<kMd5>); }
Leaf sha1_leaf() { return digesting(digest_block<kSha1>); }
Leaf sha256_leaf() { return digesting(digest_block<kSha256>); }
Leaf sha512_leaf() { return digesting(digest_block<kSha512>); }
Leaf digest_blocks_leaf() { return digesting(digest_any_range, kMayPause); }

}  // namespace ijen::leaves
