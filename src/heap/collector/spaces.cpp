#include "heap/collector/spaces.h"

#include "base/flags.h"

namespace ijen::heap {

Spaces::Spaces(std::unique_ptr<Reservation> memory, const HeapLimits& limits)
    : memory_(std::move(memory)), sizes_(limits) {
  barrier::card_base = reinterpret_cast<uint8_t*>(memory_->cards.base());
  barrier::uses_satb = barrier::uses_load_barrier = false;
}

bool Spaces::belongs_in_eden(size_t size, Placement placement) const {
  return placement == Placement::Young && fits_eden(size) &&
         (flags.PretenureSizeThreshold == 0 || size <= flags.PretenureSizeThreshold);
}

}  // namespace ijen::heap
