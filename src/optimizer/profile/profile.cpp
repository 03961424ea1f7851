#include "optimizer/profile/profile.h"

#include <algorithm>
#include <functional>

namespace ijen {

struct FailedSpeculation {
  Meta<FailedSpeculation> next;
  ShortBci bci;
  DeoptReason reason;
  uint32_t number;
};

namespace {

std::atomic<uint32_t> failures_so_far = 0;

const FailedSpeculation* newest_failure(const Method& method) {
  const MethodExtras* extras = method.extras_if_any.acquire();
  return extras != nullptr ? extras->failed_speculations.acquire() : nullptr;
}

const FailedSpeculation* find_failure(const Method& method, Bci bci, DeoptReason reason) {
  for (const FailedSpeculation* failure = newest_failure(method); failure != nullptr; failure = failure->next) {
    if (failure->bci == bci && failure->reason == reason) return failure;
  }
  return nullptr;
}

// The next two say how a row of a PortableProfile stands for what a cell has seen.

PortableProfile::Classes row_of(const SeenReceivers& seen, uint32_t calls, ShortBci bci) {
  const uint32_t not_of_first = seen.second_count + seen.others_count;
  const uint32_t of_first = calls > not_of_first ? calls - not_of_first : 1;
  return {.marks = {ClassMark::of(seen.first), ClassMark::of(seen.second)},
          .counts = {of_first, seen.second_count},
          .others_count = seen.others_count,
          .bci = bci,
          .saw_null = 0};
}

PortableProfile::Classes row_of(const SeenTypes& seen, ShortBci bci) {
  const bool saw_one = seen.only() != nullptr;
  const bool saw_several = !saw_one && seen.ones != SeenTypes::kNull;
  return {.marks = {ClassMark::of(seen.only()), {}},
          .counts = {saw_one ? 1U : 0U, 0},
          .others_count = saw_several ? 1U : 0U,
          .bci = bci,
          .saw_null = seen.saw_null()};
}

// Baseline code has a counter at the start of each block, and one after each branch that is not taken. An instruction
// has the count of the last one on the way to it. `rows` are in order of bci. Gives null if there is none.
template <class Row>
const Row* last_counter_before(std::span<const Row> rows, Bci bci, auto counts_block, auto counts_fallthrough) {
  auto row = std::ranges::partition_point(rows, [&](const Row& one) { return one.bci <= bci; });
  while (row != rows.begin()) {
    --row;
    if (counts_block(*row) || (counts_fallthrough(*row) && row->bci < bci)) return &*row;
  }
  return nullptr;
}

FailedSpeculation& add_failure(Method& method, Bci bci, DeoptReason reason, uint32_t number) {
  Meta<FailedSpeculation>& first = method.extras().failed_speculations;
  FailedSpeculation* failure =
      method.holder->arena->make<FailedSpeculation>(FailedSpeculation{first.acquire(), bci, reason, number});
  first.release(failure);
  return *failure;
}

}  // namespace

Profile::Profile(Method& method) : method_(method) {
  if (const MethodExtras* extras = method.extras_if_any.acquire()) cells_ = extras->cells;
}

const Code* Profile::code() const { return cells_ != nullptr ? method_.extras().baseline.load() : nullptr; }

void Profile::add(const PortableProfile& earlier) {
  sum_ = portable();
  sum_->add(earlier);
}

PortableProfile Profile::portable() const {
  PortableProfile result;
  for (const FailedSpeculation* failure = newest_failure(method_); failure != nullptr; failure = failure->next)
    result.failures.push_back({failure->bci, static_cast<uint16_t>(failure->reason)});
  if (code() == nullptr) return result;
  result.calls = calls();
  for (const ProfileCell& cell : code()->profile_cells()) add_to(result, cell);
  return result;
}

void Profile::add_to(PortableProfile& profile, const ProfileCell& cell) const {
  if (cell.kind == ProfileCell::Kind::Receivers) {
    const SeenReceivers seen = *receivers_at(cell.bci);
    if (seen.first != nullptr) profile.classes.push_back(row_of(seen, count_at(cell.bci), cell.bci));
  } else if (cell.kind == ProfileCell::Kind::Types) {
    const SeenTypes seen = types_at(cell.bci);
    if (seen.ones != 0) profile.classes.push_back(row_of(seen, cell.bci));
  } else {
    profile.counters.push_back({cell.bci, cell.kind == ProfileCell::Kind::Fallthrough, cells_[cell.word]});
  }
}

uint32_t Profile::calls() const {
  if (sum_) return sum_->calls;
  return code() != nullptr ? cells_[kCallCountCell] : 0;
}

const void* Profile::find(Bci bci, ProfileCell::Kind kind) const {
  if (code() == nullptr) return nullptr;
  const std::span<const ProfileCell> all = code()->profile_cells();
  auto at = std::partition_point(all.begin(), all.end(), [&](const ProfileCell& cell) { return cell.bci < bci; });
  for (; at != all.end() && at->bci == bci; ++at) {
    if (at->kind == kind) return cells_ + at->word;
  }
  return nullptr;
}

uint32_t Profile::count_at(Bci bci) const {
  if (sum_) {
    using Counter = PortableProfile::Counter;
    auto counts_block = [](const Counter& counter) { return counter.is_fallthrough == 0; };
    const Counter* counter = last_counter_before<Counter>(sum_->counters, bci, counts_block, std::not_fn(counts_block));
    return counter != nullptr ? counter->count : 0;
  }
  if (code() == nullptr) return 0;
  auto counts_block = [](const ProfileCell& cell) { return cell.kind == ProfileCell::Kind::Block; };
  auto counts_fallthrough = [](const ProfileCell& cell) { return cell.kind == ProfileCell::Kind::Fallthrough; };
  const ProfileCell* cell = last_counter_before(code()->profile_cells(), bci, counts_block, counts_fallthrough);
  return cell != nullptr ? cells_[cell->word] : 0;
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
  if (only == nullptr) return {~SeenTypes::kNull | null_bit, UINT32_MAX};  // As if it had seen all classes.
  return {Meta(only).bits() | null_bit, ~Meta(only).bits()};
}

bool Profile::has_failed(Bci bci, DeoptReason reason) const { return find_failure(method_, bci, reason) != nullptr; }

// If two threads race, one failure may be lost. That speculation is then made and fails once more.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason) {
  if (const FailedSpeculation* known = find_failure(method, bci, reason)) return known->number;
  FailedSpeculation& failure = add_failure(method, bci, reason, UINT32_MAX);
  // It is numbered only once it can be seen, so that a compilation with a higher mark has seen it.
  failure.number = ++failures_so_far;
  return failure.number;
}

uint32_t mark_failures_known() { return ++failures_so_far; }

void restore_failure(Method& method, Bci bci, DeoptReason reason, uint32_t mark) {
  if (find_failure(method, bci, reason) == nullptr) add_failure(method, bci, reason, mark);
}

bool was_failure_known(const Method& method, Bci bci, DeoptReason reason, uint32_t mark) {
  const FailedSpeculation* failure = find_failure(method, bci, reason);
  return failure != nullptr && failure->number <= mark;
}

}  // namespace ijen
