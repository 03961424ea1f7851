#include "tiering/policy.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "baseline/reports.h"
#include "code/compile_log.h"
#include "optimizer/profile/profile.h"
#include "thread/stack_walk.h"
#include "tiering/cached/versions.h"
#include "tiering/compiler_thread.h"
#include "tiering/installed/optimized_code.h"

namespace ijen {
namespace {

// So many reports of loops with no call between them show one call that is taking long.
constexpr uint8_t kStreakForOsr = 12;
// Cached code may need the program to have got a little further than it has at the threshold.
constexpr uint64_t kPatience = 2;
constexpr uint8_t kMostDiscardsToPrune = 10, kMostDiscards = 60;

bool is_hot(Method& method, uint32_t more_heat) {
  MethodExtras& extras = method.extras();
  const uint64_t discards = extras.discards;
  extras.heat += more_heat;
  // The code of a class that is still being initialized would only deoptimize.
  return extras.heat >= flags.OptimizeThreshold * (2 + discards * discards) / 2 && discards < kMostDiscards &&
         method.holder->is_initialized();
}

// Whether the optimizer need not be asked: cached code is in use now, or is worth waiting for.
bool is_served_by_cache(Thread& thread, const OptimizeRequest& request) {
  if (!request.method->holder->is_initialized()) return false;
  const CachedCode cached = install_cached_code(thread, request);
  return cached == CachedCode::Installed ||
         (cached == CachedCode::TooEarly && request.method->extras().heat < kPatience * flags.OptimizeThreshold);
}

void consider_whole_method(Thread& thread, Method& method, bool is_worth_compiling) {
  const OptimizeRequest request{&method, OptimizedInfo::kWholeMethod, 0};
  if (method.extras().optimized != nullptr || is_queued(request) || is_served_by_cache(thread, request)) return;
  if (is_worth_compiling) request_optimization(thread, request);
}

}  // namespace

void consider_hot_call(Thread& thread, Method& method) {
  if (method.has_mark(Method::kSuperseded | Method::kWatched)) return;
  consider_whole_method(thread, method, is_hot(method, call_report_period()));
}

const void* consider_hot_loop(Thread& thread, const JavaFrame& frame) {
  Method& method = frame.method();
  if (method.has_mark(Method::kSuperseded | Method::kWatched)) return nullptr;
  MethodExtras& extras = method.extras();
  const Bci bci = frame.bci();
  if (osr_entry_of(method, bci) != nullptr) {
    // Each call would begin its loop in baseline code, and report no more than this.
    consider_whole_method(thread, method, is_hot(method, flags.OptimizeThreshold));
    return osr_entry_of(method, bci);
  }

  const uint32_t calls = Profile(method).calls();
  extras.loop_streak = std::exchange(extras.calls_at_last_loop, calls) == calls
                           ? std::min<uint8_t>(extras.loop_streak + 1, kStreakForOsr)
                           : 0;
  const bool is_worth_compiling = is_hot(method, call_report_period());
  if (calls > 0) consider_whole_method(thread, method, is_worth_compiling);
  if (!flags.UseOnStackReplacement || frame.code().site_at(frame.pc())->stack_depth != 0) return nullptr;
  const OptimizeRequest request{&method, bci, static_cast<int>(frame.locks(thread).size())};
  if (!is_queued(request) && !is_served_by_cache(thread, request) && is_worth_compiling &&
      extras.loop_streak == kStreakForOsr) {
    extras.loop_streak = 0;
    request_optimization(thread, request);
  }
  return osr_entry_of(method, bci);
}

bool may_prune(Method& method) { return method.extras().discards < kMostDiscardsToPrune; }

void note_failed_speculation(const Code& code, Method& speculated_in, Bci bci, DeoptReason reason) {
  constexpr const char* kReasons[] = {"",        "unlinked",      "unreached", "null",      "check",    "type",
                                      "hoisted", "hoisted range", "exception", "intrinsic", "long loop"};
  static_assert(std::size(kReasons) == static_cast<size_t>(DeoptReason::Count));
  if (reason == DeoptReason::Expected) return;
  // If the compiler knew of this failure, it had no other way, and would have none the next time.
  if (reason != DeoptReason::Unlinked &&
      record_failure(speculated_in, bci, reason) <= code.optimized_info()->failures_known)
    return;
  if (!retire(code) || !flags.PrintCompilation) return;
  print_retirement(code, fmt::format("made not entrant: {} in {} @ {}", kReasons[static_cast<int>(reason)],
                                     code_name_of(speculated_in), bci));
}

}  // namespace ijen
