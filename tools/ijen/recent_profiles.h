// The profiles of `ijen watch`, each of the last half minute. The VM takes one only while a page keeps asking for it.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "ijen/live_profile.h"

namespace ijen::tool {

// Several threads may use it at once.
class RecentProfiles {
 public:
  explicit RecentProfiles(const LiveVm& vm) : vm_(vm) {}

  service::ProfileReport of(const std::string& event);
  void stop_unwanted();

 private:
  struct Window {
    Window(const LiveVm& vm, const std::string& event) : profile(vm, event, std::nullopt) {}

    LiveProfile profile;
    std::deque<service::ProfileReport> parts;
    int64_t last_asked = 0;
  };

  const LiveVm& vm_;
  std::mutex mutex_;
  std::map<std::string, Window> windows_;
};

}  // namespace ijen::tool
