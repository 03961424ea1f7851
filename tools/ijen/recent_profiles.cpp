#include "ijen/recent_profiles.h"

#include "base/os.h"

namespace ijen::tool {
namespace {

constexpr int64_t kWindowNanos = 30'000'000'000;
constexpr int64_t kNanosUntilUnwanted = 10'000'000'000;

}  // namespace

service::ProfileReport RecentProfiles::of(const std::string& event) {
  const std::lock_guard locked(mutex_);
  Window& window = windows_.try_emplace(event, vm_, event).first->second;
  window.parts.push_front(window.profile.fetch());
  window.last_asked = monotonic_nanos();
  service::CallTree tree;
  size_t kept = 0;
  for (; kept < window.parts.size() && tree.report.nanos < kWindowNanos; ++kept)
    add_stacks(tree, window.parts[kept], /*by_thread=*/false);
  window.parts.resize(kept);
  return std::move(tree.report);
}

void RecentProfiles::stop_unwanted() {
  const std::lock_guard locked(mutex_);
  std::erase_if(windows_,
                [](const auto& entry) { return monotonic_nanos() - entry.second.last_asked > kNanosUntilUnwanted; });
}

}  // namespace ijen::tool
