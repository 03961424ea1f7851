// The limits that a container puts on the process, by cgroup version 1 or 2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.h"

namespace ijen {

class Cgroup {
 public:
  // `membership` is the text of /proc/self/cgroup, and `mount` the folder that holds the hierarchies.
  Cgroup(std::string membership, std::string mount) : membership_(std::move(membership)), mount_(std::move(mount)) {}
  static Cgroup of_this_process();

  std::optional<uint64_t> memory_limit() const;

  // The quota of processor time, rounded up to whole processors.
  std::optional<uint64_t> processor_limit() const;

 private:
  using LimitReader = FunctionRef<std::optional<uint64_t>(const std::string& folder, bool is_version_2)>;

  std::optional<uint64_t> tightest_limit(std::string_view controller, LimitReader read_limit) const;

  std::string membership_;
  std::string mount_;
};

}  // namespace ijen
