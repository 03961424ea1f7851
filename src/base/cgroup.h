// The limits that a container puts on the process, by cgroup version 1 or 2. Each call reads them anew.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/function_ref.h"

namespace ijen {

class Cgroup {
 public:
  // `membership` is the text of /proc/self/cgroup, and `usual_mount` the folder that mostly holds the hierarchies. Only
  // if the process's groups are not there does it ask for the text of /proc/self/mountinfo, which can be long.
  Cgroup(std::string_view membership, const std::string& usual_mount, FunctionRef<std::string()> read_mounts);
  static const Cgroup& of_this_process();

  std::optional<uint64_t> memory_limit() const;
  // How much may go to swap on top of that. Nothing if the group sets no limit.
  std::optional<uint64_t> swap_limit() const;
  // The shared memory that is charged to the group.
  std::optional<uint64_t> shared_memory() const;

  // The quota of processor time, rounded up to whole processors.
  std::optional<uint64_t> processor_limit() const;

  // Whether this looks like a container and not like a host: it has a limit, or may not change its own groups.
  bool is_container() const;

  // The groups of one controller that enclose the process, from the outermost that can be seen.
  struct Groups {
    std::vector<std::string> folders;
    bool is_version_2 = false;
  };

 private:
  Groups memory_;
  Groups processor_;
};

}  // namespace ijen
