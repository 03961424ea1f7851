// Copying between arrays, of any length.
#pragma once

#include "thread/handle.h"

namespace ijen {

struct ArrayPlace {
  Handle<Array> array;
  int32_t index;
};

// The arrays have one type of element, or both hold references, and the ranges lie within them. False at a reference
// that the target cannot hold; those before it have been copied.
bool copy_elements(Thread& thread, ArrayPlace from, ArrayPlace to, int32_t count);

// The same for at most kPieceLength of them, with no safepoint.
bool copy_few_elements(Ref<Array> from, int32_t from_index, Ref<Array> to, int32_t to_index, int32_t count);

}  // namespace ijen
