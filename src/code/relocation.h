// A place in optimized code that holds an address in metaspace, in four bytes. The code has no other kind of address.
#pragma once

#include <cstdint>

namespace ijen {

struct Relocation {
  enum class Kind : uint32_t { Class, Method };

  uint32_t offset;
  Kind kind;
};

}  // namespace ijen
