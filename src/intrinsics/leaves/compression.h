// The compression functions of message digests, which the processor's folder defines.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen::leaves {

// Whether this processor can run them.
bool can_compress_digests();

// Each folds `count` blocks into the state.
void compress_md5(uint32_t* state, const uint8_t* blocks, size_t count);
void compress_sha1(uint32_t* state, const uint8_t* blocks, size_t count);
void compress_sha256(uint32_t* state, const uint8_t* blocks, size_t count);
void compress_sha512(uint64_t* state, const uint8_t* blocks, size_t count);

}  // namespace ijen::leaves
