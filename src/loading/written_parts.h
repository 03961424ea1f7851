// The parts of classes that a start from the boot image writes to: methods, whose entries it corrects, and cells, which
// count. Each page that it writes must be copied, so the image keeps each kind together and apart from the rest.
#pragma once

#include "base/flags.h"
#include "object/class.h"

namespace ijen {

enum class WrittenPart : uint8_t { Methods, Cells, Count };

inline Arena& arena_for(WrittenPart part, const Class& klass) {
  if (flags.MakeBootImage == nullptr) return *klass.arena;
  static auto* const arenas = new Arena[static_cast<size_t>(WrittenPart::Count)];
  return arenas[static_cast<size_t>(part)];
}

}  // namespace ijen
