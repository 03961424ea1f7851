// The places that a thread's handles and JNI local references point at. They never move, so the stack grows in place.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "object/ref.h"

namespace ijen {

struct HandleStack {
  static constexpr size_t kStep = size_t{32} * 1024;  // In bytes.

  StoredRef* top = nullptr;  // The first free place.
  StoredRef* base = nullptr;
  StoredRef* end = nullptr;  // Of what is mapped so far.
  uintptr_t furthest_end = 0;

  std::span<StoredRef> in_use() const { return {base, top}; }

  // Grows until `count` more fit. False if it cannot.
  bool make_room(size_t count);
  // The same for one that cannot be refused.
  [[gnu::cold]] void make_room_for_one_or_exit();
};

}  // namespace ijen
