#include "classfile/name.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ijen {

uint32_t Name::hash_of(std::string_view text) {
  // The empty name hashes to 0, so that it equals Name().
  return text.empty() ? 0 : static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()));
}

}  // namespace ijen
