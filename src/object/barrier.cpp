#include "object/barrier.h"

namespace ijen::barrier {

uint8_t* card_base = nullptr;

void copy(StoredRef* to, const StoredRef* from, size_t count) {
  will_overwrite(to, count);
  move_words(to, from, count * sizeof(StoredRef));
  wrote_range(to, count * sizeof(StoredRef));
}

}  // namespace ijen::barrier
