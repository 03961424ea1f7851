#include "compiler/frontend/profile.h"

#include <algorithm>

namespace ijen {

struct FailedGuess {
  Meta<FailedGuess> next;
  uint16_t bci;
  DeoptReason reason;
  uint32_t number;
};

namespace {

std::atomic<uint32_t> failures_so_far = 0;

const FailedGuess* find_failure(const Method& method, Bci bci, DeoptReason reason) {
  const MethodExtras* extras = method.extras_if_any.acquire();
  const FailedGuess* guess = extras != nullptr ? extras->failed_guesses.acquire() : nullptr;
  while (guess != nullptr && (guess->bci != bci || guess->reason != reason)) guess = guess->next;
  return guess;
}

}  // namespace

Profile::Profile(Method& method) : method_(method) {
  if (const MethodExtras* extras = method.extras_if_any.acquire()) {
    code_ = extras->baseline.load();
    cells_ = extras->cells;
  }
}

uint32_t Profile::calls() const { return exists() ? cells_[kCallCountCell] : 0; }

const void* Profile::find(Bci bci, ProfileCell::Kind kind) const {
  if (!exists()) return nullptr;
  const std::span<const ProfileCell> all = code_->profile_cells();
  auto at = std::partition_point(all.begin(), all.end(), [&](const ProfileCell& cell) { return cell.bci < bci; });
  for (; at != all.end() && at->bci == bci; ++at) {
    if (at->kind == kind) return cells_ + at->word;
  }
  return nullptr;
}

// By the last counter that control passes on its way there.
uint32_t Profile::count_at(Bci bci) const {
  if (!exists()) return 0;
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
  const auto* count = static_cast<const uint32_t*>(find(branch, ProfileCell::Kind::Fallthrough));
  return count != nullptr ? *count : 0;
}

SeenTypes Profile::types_at(Bci bci) const {
  const auto* types = static_cast<const SeenTypes*>(find(bci, ProfileCell::Kind::Types));
  return types != nullptr ? *types : SeenTypes{};
}

bool Profile::has_failed(Bci bci, DeoptReason reason) const { return find_failure(method_, bci, reason) != nullptr; }

// If two threads race, one guess is made and fails once more.
uint32_t record_failure(Method& method, Bci bci, DeoptReason reason) {
  if (const FailedGuess* known = find_failure(method, bci, reason)) return known->number;
  Meta<FailedGuess>& first = method.extras().failed_guesses;
  FailedGuess* guess = method.holder->arena->make<FailedGuess>(
      FailedGuess{first.acquire(), static_cast<uint16_t>(bci), reason, UINT32_MAX});
  // Counted once it can be seen, so that a compilation which begins after the count has seen it.
  first.release(guess);
  return guess->number = ++failures_so_far;
}

uint32_t failure_count() { return failures_so_far; }

}  // namespace ijen
