#include "optimizer/profile/profile.h"

#include <algorithm>

namespace ijen {

struct FailedSpeculation {
  Meta<FailedSpeculation> next;
  ShortBci bci;
  DeoptReason reason;
  uint32_t number;
};

namespace {

std::atomic<uint32_t> failures_so_far = 0;

const FailedSpeculation* find_failure(const Method& method, Bci bci, DeoptReason reason) {
  const MethodExtras* extras = method.extras_if_any.acquire();
  const FailedSpeculation* guess = extras != nullptr ? extras->failed_speculations.acquire() : nullptr;
  while (guess != nullptr && (guess->bci != bci || guess->reason != reason)) guess = guess->next;
  return guess;
}

FailedSpeculation& add_failure(Method& method, Bci bci, DeoptReason reason, uint32_t number) {
  Meta<FailedSpeculation>& first = method.extras().failed_speculations;
  FailedSpeculation* guess =
      method.holder->arena->make<FailedSpeculation>(FailedSpeculation{first.acquire(), bci, reason, number});
  first.release(guess);
  return *guess;
}

}  // namespace

Profile::Profile(Method& method) : method_(method) {
  if (const MethodExtras* extras = method.extras_if_any.acquire()) {
    code_ = extras->baseline.load();
    cells_ = extras->cells;
  }
}

void Profile::add(const PortableProfile& earlier) {
  sum_ = portable();
  sum_->add(earlier);
}

PortableProfile Profile::portable() const {
  PortableProfile result;
  if (const MethodExtras* extras = method_.extras_if_any.acquire()) {
    for (const FailedSpeculation* guess = extras->failed_speculations.acquire(); guess != nullptr; guess = guess->next)
      result.failures.push_back({guess->bci, static_cast<uint16_t>(guess->reason)});
  }
  if (code_ == nullptr) return result;
  result.calls = calls();
  for (const ProfileCell& cell : code_->profile_cells()) {
    const auto bci = cell.bci;
    if (cell.kind == ProfileCell::Kind::Receivers) {
      const SeenReceivers seen = *receivers_at(bci);
      if (seen.first == nullptr) continue;
      const uint32_t rest = seen.second_count + seen.others_count;
      result.classes.push_back({{ClassMark::of(seen.first), ClassMark::of(seen.second)},
                                {std::max(count_at(bci), rest + 1) - rest, seen.second_count},
                                seen.others_count,
                                bci,
                                0});
    } else if (cell.kind == ProfileCell::Kind::Types) {
      const SeenTypes seen = types_at(bci);
      if (seen.ones == 0) continue;
      const bool saw_several = seen.only() == nullptr && seen.ones != SeenTypes::kNull;
      result.classes.push_back({{ClassMark::of(seen.only()), {}},
                                {seen.only() != nullptr ? 1U : 0U, 0},
                                saw_several ? 1U : 0U,
                                bci,
                                seen.saw_null()});
    } else {
      result.counters.push_back({bci, cell.kind == ProfileCell::Kind::Fallthrough, cells_[cell.word]});
    }
  }
  return result;
}

uint32_t Profile::calls() const { return sum_ ? sum_->calls : code_ != nullptr ? cells_[kCallCountCell] : 0; }

const void* Profile::find(Bci bci, ProfileCell::Kind kind) const {
  if (code_ == nullptr) return nullptr;
  const std::span<const ProfileCell> all = code_->profile_cells();
  auto at = std::partition_point(all.begin(), all.end(), [&](const ProfileCell& cell) { return cell.bci < bci; });
  for (; at != all.end() && at->bci == bci; ++at) {
    if (at->kind == kind) return cells_ + at->word;
  }
  return nullptr;
}

// By the last counter that control passes on its way there.
uint32_t Profile::count_at(Bci bci) const {
  if (sum_) {
    const std::vector<PortableProfile::Counter>& all = sum_->counters;
    auto at = std::partition_point(all.begin(), all.end(), [&](const auto& counter) { return counter.bci <= bci; });
    while (at != all.begin()) {
      --at;
      if (at->is_fallthrough == 0 || at->bci < bci) return at->count;
    }
    return 0;
  }
  if (code_ == nullptr) return 0;
  const std::span<const ProfileCell> all = code_->profile_cells();
  auto at = std::partition_point(all.begin(), all.end(), [&](const ProfileCell& cell) { return cell.bci <= bci; });
  while (at != all.begin()) {
    --at;
    if (at->kind == ProfileCell::Kind::Block || (at->kind == ProfileCell::Kind::Fallthrough && at->bci < bci))
      return cells_[at->word];
  }
  return 0;
}

uint32_t Profile::fallthrough_count(Bci branch) const {
  if (sum_) {
    const std::vector<PortableProfile::Counter>& all = sum_->counters;
    auto at = std::partition_point(all.begin(), all.end(), [&](const auto& counter) { return counter.bci < branch; });
    while (at != all.end() && at->bci == branch && at->is_fallthrough == 0) ++at;
    return at != all.end() && at->bci == branch ? at->count : 0;
  }
  const auto* count = static_cast<const uint32_t*>(find(branch, ProfileCell::Kind::Fallthrough));
  return count != nullptr ? *count : 0;
}

Class* Profile::class_with(ClassMark mark, std::initializer_list<Class*> seen_in_this_run) const {
  for (Class* klass : seen_in_this_run) {
    if (ClassMark::of(klass) == mark) return klass;
  }
  return mark.find(*method_.holder->loader);
}

std::optional<SeenReceivers> Profile::receivers_at(Bci bci) const {
  std::optional<SeenReceivers> live;
  if (const auto* cache = static_cast<const InlineCache*>(find(bci, ProfileCell::Kind::Receivers)))
    live = {cache->first(), cache->second, cache->second_count, cache->others_count};
  const PortableProfile::Classes* row = sum_ ? sum_->classes_at(bci) : nullptr;
  if (row == nullptr) return live;
  const SeenReceivers own = live.value_or(SeenReceivers{});
  Class* first = class_with(row->marks[0], {own.first, own.second});
  Class* second = class_with(row->marks[1], {own.second, own.first});
  return SeenReceivers{first, second != first ? second : nullptr, row->counts[1], row->others_count};
}

SeenTypes Profile::types_at(Bci bci) const {
  const auto* cell = static_cast<const SeenTypes*>(find(bci, ProfileCell::Kind::Types));
  const SeenTypes live = cell != nullptr ? *cell : SeenTypes{};
  const PortableProfile::Classes* row = sum_ ? sum_->classes_at(bci) : nullptr;
  if (row == nullptr) return live;
  const uint32_t null_bit = row->saw_null != 0 ? SeenTypes::kNull : 0;
  Class* only = row->others_count == 0 && !row->marks[1] ? class_with(row->marks[0], {live.only()}) : nullptr;
  if (only == nullptr) return {~SeenTypes::kNull | null_bit, UINT32_MAX};
  return {Meta(only).bits() | null_bit, ~Meta(only).bits()};
}

bool Profile::has_failed(Bci bci, DeoptReason reason) const { return find_failure(method_, bci, reason) != nullptr; }

// If two threads race, one guess is made and fails once more.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason) {
  if (const FailedSpeculation* known = find_failure(method, bci, reason)) return known->number;
  FailedSpeculation& guess = add_failure(method, bci, reason, UINT32_MAX);
  // Counted once it can be seen, so that a compilation which begins after the count has seen it.
  return guess.number = ++failures_so_far;
}

uint32_t mark_failures_known() { return ++failures_so_far; }

void restore_failure(Method& method, Bci bci, DeoptReason reason, uint32_t mark) {
  if (find_failure(method, bci, reason) == nullptr) add_failure(method, bci, reason, mark);
}

bool was_failure_known(const Method& method, Bci bci, DeoptReason reason, uint32_t mark) {
  const FailedSpeculation* guess = find_failure(method, bci, reason);
  return guess != nullptr && guess->number <= mark;
}

}  // namespace ijen
