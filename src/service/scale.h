// The unit in which a command shows bytes.
#pragma once

#include <string>
#include <string_view>

#include "thread/thread.h"

namespace ijen::service {

struct Scale {
  size_t unit = 0;  // 0 picks one for each figure.

  // From 1, B, KB, MB, GB or dynamic, in either case.
  static Throws<Scale> parse(Thread& thread, std::string_view text);
  // As "1.50 MB".
  std::string with_fraction(size_t bytes) const;
  // As "2MB", rounded.
  std::string whole(int64_t bytes) const;
};

}  // namespace ijen::service
