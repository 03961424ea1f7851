// When the work on a class began. That is when its loader was asked for it, which may be long before it is defined.
#pragma once

#include <cstdint>
#include <string_view>

#include "classfile/name.h"

namespace ijen {

// While a loader is asked for a name, so that the search counts toward the definition.
class [[nodiscard]] LoadingClock {
 public:
  explicit LoadingClock(Name name);
  ~LoadingClock();
  LoadingClock(const LoadingClock&) = delete;
  LoadingClock& operator=(const LoadingClock&) = delete;

  // Null if the VM is asking for nothing on this thread.
  static const LoadingClock* innermost();
  bool is_for(std::string_view name) const { return name_ == name; }
  // Now, unless the thread's innermost request is for that name.
  static int64_t start_of(std::string_view name);

 private:
  const LoadingClock* outer_;
  std::string_view name_;
  int64_t start_;
};

}  // namespace ijen
