// -XX:+TimePasses: how long each step of the optimizer has taken in all, printed at exit.
#pragma once

#include <cstdint>

namespace ijen::ir {

class [[nodiscard]] Timed {
 public:
  explicit Timed(const char* step);
  ~Timed();
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;

 private:
  const char* step_;
  int64_t start_;
};

}  // namespace ijen::ir
