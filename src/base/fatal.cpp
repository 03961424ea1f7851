#include "base/fatal.h"

#include <cstdio>
#include <cstdlib>

namespace ijen {

void die(std::string_view message) {
  fmt::print(stderr, "Ijen: fatal error: {}\n", message);
  std::abort();
}

void not_built(std::string_view feature) { fatal("{} is not built yet", feature); }

}  // namespace ijen
