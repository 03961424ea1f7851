#include "tiering/policy.h"

#include <algorithm>

#include "base/flags.h"
#include "base/log.h"
#include "baseline/baseline.h"
#include "baseline/reports.h"
#include "code/compile_log.h"
#include "optimizer/profile/profile.h"
#include "runtime/native_memory.h"
#include "thread/stack_walk.h"
#include "tiering/cached/versions.h"
#include "tiering/compiler_thread.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/reoptimizer.h"
#include "verify/frame_map.h"

namespace ijen {
namespace {

// So many reports of loops with no call between them show one call that is taking long.
constexpr uint8_t kStreakForOsr = 12;
// Cached code may need the program to have got a little further than it has at the threshold.
constexpr uint64_t kPatience = 2;
constexpr uint8_t kMostDiscardsToPrune = 10, kMostDiscards = 60;

bool is_hot(Method& method) {
  const MethodExtras& extras = method.extras();
  const uint64_t discards = extras.discards;
  const uint64_t threshold = flags.OptimizeThreshold * (2 + discards * discards) / 2;
  // Code for a class that is being initialized lasts only until that ends, which most often is soon.
  constexpr uint64_t kCautionInInitializers = 8;
  const uint64_t caution = method.holder->is_initialized() ? 1 : kCautionInInitializers;
  return extras.heat >= caution * threshold && discards < kMostDiscards;
}

void extend_loop_streak(MethodExtras& extras, uint32_t calls) {
  if (calls != extras.calls_at_last_loop) {
    extras.calls_at_last_loop = calls;
    extras.loop_streak = 0;
  } else if (extras.loop_streak < kStreakForOsr) {
    ++extras.loop_streak;
  }
}

// Installs cached code if some fits. True if it has, or if there is some that is worth waiting for.
bool try_the_cache(Thread& thread, const OptimizeRequest& request) {
  if (!request.method->holder->is_initialized()) return false;
  const CachedCode cached = install_cached_code(thread, request);
  return cached == CachedCode::Installed ||
         (cached == CachedCode::TooEarly && request.method->extras().heat < kPatience * flags.OptimizeThreshold);
}

// The cache is tried at each report, since its code costs little. Only a method that is worth it is compiled afresh.
// Gives whether it has asked the optimizer.
bool consider(Thread& thread, const OptimizeRequest& request, bool is_worth_compiling) {
  if (is_queued(request)) return false;
  const bool is_served_by_cache = try_the_cache(thread, request);
  if (is_served_by_cache || is_worth_compiling) start_reoptimizer(thread);
  if (is_served_by_cache || !is_worth_compiling) return false;
  request_optimization(thread, request);
  return true;
}

void consider_whole_method(Thread& thread, Method& method, bool is_worth_compiling) {
  if (method.extras().optimized == nullptr)
    consider(thread, {&method, OptimizedInfo::kWholeMethod, 0}, is_worth_compiling);
}

bool is_given_up(Method& method, Bci osr_bci) {
  return method.extras().discards >= kMostDiscards || has_been_refused({&method, osr_bci, 0});
}

// For good, and both for its calls and for its loops, if it has any.
const Code* stop_counting_if_given_up(const JavaFrame& frame) {
  Method& method = frame.method();
  if (!is_given_up(method, OptimizedInfo::kWholeMethod)) return nullptr;
  const bool has_loops = std::ranges::any_of(frame_map_of(method).blocks(),
                                             [](const FrameMap::Block& block) { return block.is_loop_header != 0; });
  const bool is_final = !has_loops || is_given_up(method, kFirstBci);
  return is_final && has_room_for_optional_work() ? stop_counting(method, frame.code()) : nullptr;
}

// As -XX:+PrintCompilation has it.
const char* describe(DeoptReason reason) {
  constexpr const char* kReasons[] = {"",        "unlinked",      "unreached", "null",      "check",     "type",
                                      "hoisted", "hoisted range", "exception", "intrinsic", "long loop", "context"};
  static_assert(std::size(kReasons) == static_cast<size_t>(DeoptReason::Count));
  return kReasons[static_cast<int>(reason)];
}

}  // namespace

void consider_hot_call(Thread& thread, const JavaFrame& frame) {
  Method& method = frame.method();
  if (method.has_mark(Method::kSuperseded | Method::kWatched) || stop_counting_if_given_up(frame) != nullptr) return;
  method.extras().heat += call_report_period();
  consider_whole_method(thread, method, is_hot(method));
}

const void* consider_hot_loop(Thread& thread, const JavaFrame& frame) {
  Method& method = frame.method();
  if (method.has_mark(Method::kSuperseded | Method::kWatched)) return nullptr;
  MethodExtras& extras = method.extras();
  const Bci bci = frame.bci();
  if (osr_entry_of(method, bci) != nullptr) {
    // Each call would begin in baseline code and leave it at this first report, so the report counts for much.
    extras.heat += flags.OptimizeThreshold;
    consider_whole_method(thread, method, is_hot(method));
    return osr_entry_of(method, bci);
  }

  if (const Code* uncounted = stop_counting_if_given_up(frame)) return uncounted->entry_at(bci);

  const uint32_t calls = Profile(method).calls();
  extend_loop_streak(extras, calls);
  extras.heat += call_report_period();
  const bool is_worth_compiling = is_hot(method);
  // Where one way is closed, the other is tried at once.
  if (calls > 0 || is_given_up(method, bci)) consider_whole_method(thread, method, is_worth_compiling);

  // Only locals are handed over, so the operand stack must be empty.
  if (!flags.UseOnStackReplacement || frame.code().site_at(frame.pc())->stack_depth != 0) return nullptr;
  const OptimizeRequest request{&method, bci, static_cast<int>(frame.locks(thread).size())};
  const bool needs_osr = extras.loop_streak == kStreakForOsr || is_given_up(method, OptimizedInfo::kWholeMethod);
  const bool has_asked = consider(thread, request, is_worth_compiling && needs_osr);
  if (has_asked) extras.loop_streak = 0;
  return osr_entry_of(method, bci);
}

bool may_prune(Method& method) { return method.extras().discards < kMostDiscardsToPrune; }

void note_failed_speculation(const Code& code, Method& speculated_in, Bci bci, DeoptReason reason) {
  if (reason == DeoptReason::Expected) return;
  // What was unlinked is linked by the interpreter, so that needs no record.
  if (reason != DeoptReason::Unlinked) {
    const uint32_t failure = record_failure(speculated_in, bci, reason);
    // If the compiler knew of this failure, it had no other way, and would have none the next time.
    if (failure <= code.optimized_info()->failures_known) return;
  }
  const bool was_in_use = retire(code);
  if (was_in_use && flags.PrintCompilation) {
    print_retirement(
        code, fmt::format("made not entrant: {} in {} @ {}", describe(reason), code_name_of(speculated_in), bci));
  }
}

}  // namespace ijen
