#include "base/fatal.h"

#include <cstdio>
#include <cstdlib>

#include "base/process_files.h"

namespace ijen {

void die(std::string_view message) {
  fmt::print(stderr, "Ijen: fatal error: {}\n", message);
  remove_process_files();
  std::abort();
}

void not_built(std::string_view feature) { fatal("{} is not built yet", feature); }

}  // namespace ijen
