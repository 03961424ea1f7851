#include "object/barrier.h"

namespace ijen::barrier {

uint8_t* card_base = nullptr;

void copy(StoredRef* to, const StoredRef* from, size_t count) {
  will_overwrite(to, count);
  // glibc moves whole words or vectors once a size is a multiple of four, so no element is seen in part.
  std::memmove(static_cast<void*>(to), from, count * sizeof(StoredRef));
  wrote_range(to, count * sizeof(StoredRef));
}

}  // namespace ijen::barrier
