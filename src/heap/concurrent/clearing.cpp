#include "heap/concurrent/clearing.h"

#include "heap/space/objects.h"
#include "heap/trace/references.h"

namespace ijen::heap {

Ref<> WeakClearing::marked_reference_with(const StoredRef* place) const {
  const uint8_t* start = reinterpret_cast<const uint8_t*>(place) - known::Reference_referent.offset;
  if (start < memory_.range.begin || reinterpret_cast<uintptr_t>(start) % object_alignment() != 0) return nullptr;
  const Ref<> holder = object_at(start);
  return memory_.marks.is_marked(holder) && memory_.objects.has(holder) && is_reference_object(holder) ? holder
                                                                                                       : nullptr;
}

void WeakClearing::clear_if_dead(const StoredRef* place) {
  const Ref<> object = barrier::load_raw(place);
  if (!memory_.is_unmarked(object)) return;
  const auto* address = reinterpret_cast<const uint8_t*>(place);
  if (address < memory_.range.begin || address >= memory_.range.end) {
    if (stage_ == Stage::Phantom) barrier::replace_raw(place, object, nullptr);
    return;
  }
  // Any other Reference was made since the pause, of an object that a JNI reference or the like has brought back.
  const Ref<> reference = marked_reference_with(place);
  if (!reference) return;
  const ReferenceKind kind = reference->klass().reference_kind;
  if (stage_ == Stage::Phantom || kind == ReferenceKind::Soft || kind == ReferenceKind::Weak)
    clear_and_make_pending(reference, object);
}

}  // namespace ijen::heap
