#include "tiering/cached/saved_profiles.h"

#include <algorithm>

#include "base/mutex.h"
#include "base/records.h"
#include "tiering/cached/keys.h"

namespace ijen {
namespace {

class MethodSet {
 public:
  void add(Method& method) {
    const auto place = std::lower_bound(methods_.begin(), methods_.end(), &method, is_lower);
    if (place == methods_.end() || *place != &method) methods_.emplace(place, &method);
  }
  bool contains(const Method& method) const {
    return std::binary_search(methods_.begin(), methods_.end(), &method, is_lower);
  }
  bool is_empty() const { return methods_.empty(); }
  std::vector<Meta<Method>> take() { return std::move(methods_); }
  void forget_dead() {
    std::erase_if(methods_, [](const Method* method) { return method->holder->has(trait::kDead); });
  }

 private:
  static bool is_lower(const Method* a, const Method* b) { return a < b; }

  std::vector<Meta<Method>> methods_;
};

struct ProfiledMethods {
  Mutex<LockRank::SavedProfiles> mutex;  // Only running threads take it, so at a safepoint it is free.
  MethodSet hidden;
  MethodSet unsaved;
};

ProfiledMethods& profiled_methods() {
  static auto* const methods = new ProfiledMethods;
  return *methods;
}

std::optional<PortableProfile> find_saved_profile(const Method& method) {
  if (const Locked locked(profiled_methods().mutex); !profiled_methods().hidden.contains(method)) return std::nullopt;
  const std::optional<std::vector<uint8_t>> entry = cache::find(profile_key_of(method));
  if (!entry) return std::nullopt;
  RecordReader in(*entry);
  PortableProfile profile{in.get<uint32_t>(), {}, {}, {}};
  auto read = [&]<class Row>(std::vector<Row>& rows) {
    const std::span<const Row> saved = in.get_array<Row>();
    rows.assign(saved.begin(), saved.end());
  };
  read(profile.counters);
  read(profile.classes);
  read(profile.failures);
  return profile;
}

void restore_failures(Method& method, const PortableProfile& saved, uint32_t mark) {
  for (const auto [bci, reason] : saved.failures) restore_failure(method, bci, static_cast<DeoptReason>(reason), mark);
}

void save_profile(Method& method) {
  PortableProfile profile = Profile(method).portable();
  // Its failures are among this run's by now, since it has been compiled.
  if (const std::optional<PortableProfile> saved = find_saved_profile(method)) profile.add(*saved);
  if (profile.counters.empty() && profile.failures.empty()) return;
  RecordWriter out;
  out.put(profile.calls);
  out.put_array<PortableProfile::Counter>(profile.counters);
  out.put_array<PortableProfile::Classes>(profile.classes);
  out.put_array<PortableProfile::Failure>(profile.failures);
  cache::add(profile_key_of(method), out.bytes());
}

}  // namespace

void note_hidden_by_cached_code(Method& method) {
  const Locked locked(profiled_methods().mutex);
  profiled_methods().hidden.add(method);
}

void add_saved_profile(Method& method, Profile& profile, uint32_t failures_known) {
  const std::optional<PortableProfile> saved = find_saved_profile(method);
  if (!saved) return;
  restore_failures(method, *saved, failures_known);
  profile.add(*saved);
}

void save_profiles_later(std::span<const Meta<Method>> methods) {
  const Locked locked(profiled_methods().mutex);
  for (Method* method : methods) profiled_methods().unsaved.add(*method);
}

void forget_profiles_of_dead_classes() {
  const Locked locked(profiled_methods().mutex);
  profiled_methods().hidden.forget_dead();
  profiled_methods().unsaved.forget_dead();
}

bool has_unsaved_profiles() {
  const Locked locked(profiled_methods().mutex);
  return !profiled_methods().unsaved.is_empty();
}

// No safepoint, so the methods and the classes in their cells stay.
void save_profiles() {
  const std::vector<Meta<Method>> methods = [] {
    const Locked locked(profiled_methods().mutex);
    return profiled_methods().unsaved.take();
  }();
  for (Method* method : methods) save_profile(*method);
}

}  // namespace ijen
