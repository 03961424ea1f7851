#include "object/barrier.h"

namespace ijen::barrier {

uint8_t* card_base = nullptr;

Ref<> copy_of(Ref<> object) {
  Evacuating* under_way = evacuating.load(std::memory_order_acquire);
  return under_way != nullptr ? under_way->copy_of(object) : object;
}

void update_originals(const StoredRef* first, size_t count) {
  for (const StoredRef* place = first; place != first + count; ++place) {
    const Ref<> object = load_raw(place);
    if (const Ref<> copy = copy_of(object); copy != object) replace_raw(place, object, copy);
  }
}

void copy(StoredRef* to, const StoredRef* from, size_t count) {
  will_use_as_bits(from, count);
  will_overwrite(to, count);
  move_words(to, from, count * sizeof(StoredRef));
  wrote_range(to, count * sizeof(StoredRef));
}

}  // namespace ijen::barrier
