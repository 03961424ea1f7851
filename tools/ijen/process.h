// Other processes, as /proc shows them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ijen::tool {

struct ProcessStatus {
  // Nothing if there is no such process, or only its remains.
  static std::optional<ProcessStatus> of(int pid);

  bool is_stopped = false;
  bool is_thread = false;  // Not the first of its process.
  bool is_ours = false;
  bool catches_quit = false;
  int64_t user = 0;
  int64_t inner_pid = 0;  // As it knows itself, in a container.
};

// Whether it runs the code of Ijen's libjvm.so.
bool runs_ijen(int pid);
// Whether its command line or environment has that option.
bool has_option(int pid, std::string_view option);
// Its arguments, without the program and the VM's options.
std::string command_of(int pid);

// This user's, in order.
std::vector<int> running_vms();

}  // namespace ijen::tool
