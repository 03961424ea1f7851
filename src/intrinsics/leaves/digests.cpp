// Where the JDK's message digests meet the compression functions.
#include "intrinsics/leaves/compression.h"
#include "intrinsics/leaves/jdk_field.h"
#include "intrinsics/leaves/leaf.h"
#include "intrinsics/leaves/long_work.h"

namespace ijen::leaves {
namespace {

template <class Word>
struct Digest {
  static constexpr int kBlockSize = 16 * sizeof(Word);

  JdkField<Ref<PrimitiveArray<Word>>> state;
  int state_length;
  void (*compress)(Word* state, const uint8_t* blocks, size_t count);
};

constexpr const char* kMd5Class = "sun/security/provider/MD5";
constexpr const char* kSha1Class = "sun/security/provider/SHA";
constexpr const char* kSha256Class = "sun/security/provider/SHA2";
constexpr const char* kSha512Class = "sun/security/provider/SHA5";

constinit Digest<uint32_t> md5{{kMd5Class, "state", "[I"}, 4, compress_md5};
constinit Digest<uint32_t> sha1{{kSha1Class, "state", "[I"}, 5, compress_sha1};
constinit Digest<uint32_t> sha256{{kSha256Class, "state", "[I"}, 8, compress_sha256};
constinit Digest<uint64_t> sha512{{kSha512Class, "state", "[J"}, 8, compress_sha512};

// Takes the blocks that start from `start` up to `last`, and gives where the next one starts.
template <auto& digest>
Value digest_range(Ref<> object, Ref<ByteArray> bytes, int32_t start, int32_t last) {
  constexpr int kBlockSize = std::remove_reference_t<decltype(digest)>::kBlockSize;
  if (start > last) return start;
  const int64_t count = (int64_t{last} - start) / kBlockSize + 1;
  auto state = digest.state.get_if_in(object);
  if (!holds(state, 0, digest.state_length) || !holds(bytes, start, count * kBlockSize)) return kDeclined;
  auto compress = [&](int64_t first, int64_t blocks) {
    digest.compress(state->data(), bytes->data() + start + first * kBlockSize, blocks);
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
  if (sha256.state.is_in(object)) return digest_range<sha256>(object, bytes, start, last);
  if (sha1.state.is_in(object)) return digest_range<sha1>(object, bytes, start, last);
  if (sha512.state.is_in(object)) return digest_range<sha512>(object, bytes, start, last);
  return digest_range<md5>(object, bytes, start, last);
}

}  // namespace

Rows digest_rows() {
  static const LeafIntrinsic kRows[] = {
      partial(kMd5Class, "implCompress0", "([BI)V", digest_block<md5>, kAvx2),
      partial(kSha1Class, "implCompress0", "([BI)V", digest_block<sha1>, kAvx2),
      partial(kSha256Class, "implCompress0", "([BI)V", digest_block<sha256>, kAvx2),
      partial(kSha512Class, "implCompress0", "([BI)V", digest_block<sha512>, kAvx2),
      partial("sun/security/provider/DigestBase", "implCompressMultiBlock0", "([BII)I", digest_any_range,
              kMayPause | kAvx2),
  };
  return kRows;
}

}  // namespace ijen::leaves
