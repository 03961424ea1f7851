// A running Ijen of this user, reached by HotSpot's attach protocol. Failures throw BadInput.
#pragma once

#include <string>

#include "ijen/descriptor.h"
#include "ijen/process.h"

namespace ijen::tool {

bool is_process_id(const std::string& target);

class LiveVm {
 public:
  // It only looks at the process.
  explicit LiveVm(const std::string& target);

  int pid() const { return pid_; }
  bool has_ended() const;
  // The same within a second. One that is exiting stops answering first.
  bool ends_soon() const;
  // Runs a diagnostic command. `work` is shown if that takes long, unless it is empty.
  std::string ask(const std::string& command, const std::string& work) const;

 private:
  ProcessStatus check_status() const;
  void check_identity() const;
  std::string in_its_tmp(std::string_view prefix) const;
  Descriptor try_to_connect() const;
  Descriptor knock_and_connect() const;

  int pid_ = 0;
  int64_t inner_pid_ = 0;
};

}  // namespace ijen::tool
