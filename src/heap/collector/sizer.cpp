#include "heap/collector/sizer.h"

#include <algorithm>

#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/os.h"

namespace ijen::heap {

Sizer::Sizer(Spaces& spaces)
    : spaces_(spaces), sizes_(spaces.sizes()), tenuring_threshold_(static_cast<uint32_t>(flags.MaxTenuringThreshold)) {}

void Sizer::heed_budget() {
  constexpr size_t kTablesPart = 16;  // Of the heap: the most that the tables beside it take.
  size_t ceiling = spaces_.memory().is_at_limit_of_system() ? spaces_.committed_for_objects() : SIZE_MAX;
  if (has_memory_budget()) {
    const int64_t room = static_cast<int64_t>(spaces_.touched()) + room_in_budget();
    const auto available = static_cast<size_t>(std::max<int64_t>(room, 0));
    const size_t for_objects = available - available / kTablesPart;
    ceiling = std::min(ceiling, for_objects - std::min(for_objects / 4, spaces_.overshoot()));
  }
  sizes_.set_ceiling(ceiling);
}

void Sizer::resize() {
  heed_budget();
  spaces_.apply_sizes();
  spaces_.trim(false);
}

void Sizer::after_full_collection(int64_t start, CollectionCause cause, size_t request, bool was_forced_by_allocation) {
  const bool gives_all = gives_back_all_pages(cause);
  // The budget counts resident pages, so those that are free must go before it is read.
  if (has_memory_budget() && (gives_all || sizes_.is_held_below_limit())) spaces_.trim(true);
  heed_budget();

  const size_t live = spaces_.old_used();
  const bool request_fits = request <= sizes_.ceiling() - std::min(sizes_.ceiling(), live);
  sizes_.after_full_collection(start, uptime_nanos(), request_fits ? live + request : live, was_forced_by_allocation);
  if (gives_all) sizes_.become_idle();
  spaces_.apply_sizes();
  // A heap that has filled up is about to fill again, and would only fault the pages back in.
  spaces_.trim(gives_all || is_asked_for(cause));
}

void Sizer::become_idle() {
  sizes_.become_idle();
  spaces_.apply_sizes();
  spaces_.trim(true);
}

// The lowest age at which the survivors so far fill half their space.
void Sizer::choose_tenuring_threshold(const AgeTable& ages) {
  const size_t wanted = sizes_.young_sizes().survivor / 2;
  size_t total = 0;
  uint32_t age = 0;
  for (; age < ages.size(); ++age) {
    total += ages[age];
    if (total > wanted) break;
  }
  tenuring_threshold_ = std::min(age, static_cast<uint32_t>(flags.MaxTenuringThreshold));
  policy_figures.tenuring_threshold = tenuring_threshold_;
  static_assert(AgeTable().size() <= policy_figures.surviving_bytes.size());
  std::ranges::copy(ages, policy_figures.surviving_bytes.begin());
}

void Sizer::after_pause(const Collection& collection) {
  used_after_collection_ = collection.after.used();
  thrashing_.note_collection(collection.start, collection.end, is_crowded(0));
}

int64_t Sizer::soft_lifetime() const {
  const auto free_mebibytes =
      static_cast<int64_t>((sizes_.ceiling() - std::min(sizes_.ceiling(), used_after_collection_)) / MiB);
  int64_t lifetime = 0;
  return __builtin_mul_overflow(free_mebibytes, flags.SoftRefLRUPolicyMSPerMB, &lifetime) ? INT64_MAX : lifetime;
}

bool Sizer::is_crowded(size_t request) const {
  return ThrashWatch::is_crowded(spaces_.old_used() + request, spaces_.usable_size());
}

}  // namespace ijen::heap
