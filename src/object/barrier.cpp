#include "object/barrier.h"

namespace ijen::barrier {

uint8_t* card_base = nullptr;

void copy(Ref<>* to, const Ref<>* from, size_t count) {
  will_overwrite(to, count);
  // glibc moves whole words or vectors once a size is a multiple of four, so no element is seen in part.
  std::memmove(static_cast<void*>(to), from, count * sizeof(Ref<>));
  wrote_range(to, count * sizeof(Ref<>));
}

}  // namespace ijen::barrier
