// A profile that a VM is taking for this tool. Failures throw BadInput.
#pragma once

#include <optional>

#include "ijen/live_vm.h"
#include "service/call_tree.h"

namespace ijen::tool {

class LiveProfile {
 public:
  // `event` is one of kProfileEvents. The interval is in nanoseconds or bytes, and each event has a usual one.
  LiveProfile(const LiveVm& vm, const std::string& event, std::optional<int64_t> interval);
  ~LiveProfile();
  LiveProfile(const LiveProfile&) = delete;
  LiveProfile& operator=(const LiveProfile&) = delete;

  // The stacks since the last call. The VM ends a profile that is not fetched for a minute.
  service::ProfileReport fetch();
  service::ProfileReport stop_and_fetch();

 private:
  service::ProfileReport ask(const std::string& arguments) const;

  const LiveVm& vm_;
  int64_t id_ = 0;  // 0 once it is stopped.
};

// Without `by_thread`, the stacks of all threads are merged. A thread then shows only where it has no Java frame.
void add_stacks(service::CallTree& tree, const service::ProfileReport& stacks, bool by_thread);

}  // namespace ijen::tool
