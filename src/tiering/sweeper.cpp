#include "tiering/sweeper.h"

#include <unordered_set>

#include "base/flags.h"
#include "base/log.h"
#include "baseline/compiled_methods.h"
#include "code/code_cache.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

constexpr size_t kWorthSweeping = 256 * KiB;

// Code that still has frames, which the next sweep need not count on freeing.
size_t retired_after_last_sweep = 0;

bool may_have_frozen_frames(const Code& code) {
  const OptimizedInfo* info = code.optimized_info();
  return info != nullptr ? static_cast<bool>(info->keeper) : code.method()->has_mark(Method::kWasFrozen);
}

bool is_crowded() { return code_cache::used() > code_cache::capacity() / 2; }

void warn_once_of_full_cache() {
  static bool has_warned = false;
  if (!has_warned) warn("CodeCache is full. Methods stay interpreted until classes are unloaded.");
  has_warned = true;
}

// The coldest go first: what has not been called lately, what is only baseline code, and at last everything.
void evict(FunctionRef<bool(const Code*)> has_frames) {
  evict_baseline_code(has_frames, false);
  if (is_crowded()) evict_baseline_code(has_frames, true);
  if (is_crowded()) free_optimized_code(has_frames, true);
}

}  // namespace

void sweep_code_cache(Thread& thread, Sweep kind) {
  if (kind == Sweep::Evicting && !flags.UseCodeCacheFlushing) {
    warn_once_of_full_cache();
    kind = Sweep::Routine;
  }
  if (kind == Sweep::Routine && retired_code_size() < retired_after_last_sweep + kWorthSweeping) return;
  at_safepoint(thread, "SweepCodeCache", [&](std::span<Thread* const> threads) {
    std::unordered_set<const Code*> running;
    for (const Thread* other : threads)
      for_each_frame_on_stack(*other, [&](const JavaFrame& frame) { running.insert(&frame.code()); });
    auto has_frames = [&](const Code* code) { return running.contains(code) || may_have_frozen_frames(*code); };
    free_optimized_code(has_frames, false);
    if (kind == Sweep::Evicting) evict(has_frames);
  });
  retired_after_last_sweep = retired_code_size();
}

}  // namespace ijen
