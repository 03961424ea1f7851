#include "tiering/reoptimizer.h"

#include <algorithm>
#include <map>

#include "base/flags.h"
#include "base/mutex.h"
#include "base/os.h"
#include "loading/class_space.h"
#include "optimizer/builder/inlining_plan.h"
#include "optimizer/profile/call_context.h"
#include "runtime/native_memory.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"
#include "tiering/cached/versions.h"
#include "tiering/compilation.h"
#include "tiering/compiler_thread.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/sampling.h"

namespace ijen {
namespace {

constexpr int64_t kMillisecond = 1'000'000;
// A program that ends sooner would not gain.
constexpr int64_t kQuietStart = 200 * kMillisecond;
// Samples are taken less and less often while they find nothing.
constexpr int64_t kShortestPeriod = kMillisecond, kLongestPeriod = 16 * kMillisecond, kIdlePeriod = 500 * kMillisecond;
constexpr int64_t kPeriodForEachThread = 10'000;  // Asking for a sample looks at them all.
constexpr int kEmptySamplesUntilIdle = 64;
// Profiling code that has turned out not to be hot must not stay.
constexpr int64_t kLongestProfiling = 2000 * kMillisecond;
// After so long without work, the replaced code and its counters are freed.
constexpr int64_t kIdleUntilSweep = 1000 * kMillisecond;
// If no processor is idle, the thread rests so many times as long as it has worked.
constexpr int kRestWhenBusy = 8;
// A first trial inlines a call that is made so often for each byte of its callee.
constexpr double kLowestFrequency = 2e-4;
constexpr int kMostProfilings = 4, kMostAttempts = 4;

// The work on one method, or on one of its loops.
struct Progress {
  OptimizeRequest request;
  std::shared_ptr<CallContext> contexts = {};  // From its first profiling until its thorough code is made.
  double least_frequency = kLowestFrequency;
  int profilings = 0;
  int64_t profiling_ends = kForever;
  int attempts = 0;  // Thorough code may fail a speculation like any other, and all starts again.
};

struct Reoptimizer {
  Mutex<LockRank::CompileQueue> mutex;  // Only running threads take it, so at a safepoint it is free.
  std::vector<OptimizeRequest> hot;
  std::vector<const Code*> lingering;
  std::atomic<uint32_t> has_work = 0;
  Parker parker;

  // Only the thread itself uses these.
  std::map<std::pair<const Method*, Bci>, Progress> progress;
  int64_t next_timeout = kForever;
};

Reoptimizer& reoptimizer() {
  static auto* const state = new Reoptimizer;
  return *state;
}

// Profiling code is slow, so it is replaced first.
bool is_urgent(const OptimizeRequest& request) { return request.stage == CodeStage::Profiling; }

void note_work(Reoptimizer& state) {
  state.has_work = 1;
  if (samples_every_poll()) state.parker.unpark();
}

// Gives whether the code in use is now profiling code.
bool compile_next_stage(Thread& thread, Progress& progress) {
  if (install_cached_code(thread, progress.request) == CachedCode::Installed) return false;
  if (progress.attempts == kMostAttempts || !has_room_for_optional_work()) return false;
  if (progress.contexts == nullptr) progress.contexts = std::make_shared<CallContext>();
  const CodeBuffer::Owner buffer = CodeBuffer::create();
  OptimizeRequest request = progress.request;
  request.contexts = progress.contexts;
  request.prunes_by_context = progress.attempts == 0;
  request.stage = progress.profilings == 0 ? CodeStage::Profiling : CodeStage::Thorough;
  if (!run_inlining_trial(thread, request, progress.least_frequency)) {
    ++progress.attempts;
    return false;
  }

  plan_inlining(*request.contexts, true);
  const bool wants_counts = progress.profilings < kMostProfilings && needs_more_profiling(*request.contexts);
  if (progress.profilings == 0 || wants_counts) {
    ++progress.profilings;
    request.stage = CodeStage::Profiling;
    if (optimize_method(thread, request, *buffer) == OptimizeOutcome::Installed) return true;
  }

  request.stage = CodeStage::Thorough;
  plan_inlining(*request.contexts, false);
  const OptimizeOutcome outcome = optimize_method(thread, request, *buffer);
  progress.attempts = outcome == OptimizeOutcome::Refused ? kMostAttempts : progress.attempts + 1;
  return false;
}

void reoptimize(Thread& thread, const OptimizeRequest& request) {
  HandleScope scope(thread);
  scope.root(request.method->holder->mirror);
  Reoptimizer& state = reoptimizer();
  Progress& progress = state.progress.try_emplace({request.method, request.osr_bci}, Progress{request}).first->second;
  progress.profiling_ends = kForever;
  const Code* in_use = optimized_code_in_use(*request.method, request.osr_bci);
  const bool may_get_better = in_use != nullptr && in_use->optimized_info()->stage != CodeStage::Thorough;
  if (may_get_better && compile_next_stage(thread, progress)) {
    progress.profiling_ends = monotonic_nanos() + kLongestProfiling;
    state.next_timeout = std::min(state.next_timeout, progress.profiling_ends);
    return;
  }
  progress.contexts = nullptr;
  progress.profilings = 0;
  in_use = optimized_code_in_use(*request.method, request.osr_bci);
  if (in_use == nullptr) return;
  if (in_use->optimized_info()->stage == CodeStage::Profiling) {
    retire(*in_use);
  } else {
    in_use->optimized_info()->is_last = progress.attempts == kMostAttempts;
  }
}

void end_long_profilings() {
  Reoptimizer& state = reoptimizer();
  const int64_t now = monotonic_nanos();
  if (now < state.next_timeout) return;
  state.next_timeout = kForever;
  for (const auto& [key, progress] : state.progress) {
    if (progress.profiling_ends <= now) {
      OptimizeRequest overdue = progress.request;
      overdue.stage = CodeStage::Profiling;
      note_hot_code(overdue);
    } else {
      state.next_timeout = std::min(state.next_timeout, progress.profiling_ends);
    }
  }
}

// False if there was nothing to do.
bool do_one_task(Thread& thread, bool is_resting) {
  Reoptimizer& state = reoptimizer();
  std::optional<OptimizeRequest> request;
  std::vector<const Code*> lingering;
  {
    const Locked locked(state.mutex);
    lingering = std::exchange(state.lingering, {});
    if (lingering.empty() && !state.hot.empty() && (!is_resting || is_urgent(state.hot.front()))) {
      request = state.hot.front();
      state.hot.erase(state.hot.begin());
    }
    if (lingering.empty() && !request) state.has_work = 0;
  }
  if (!lingering.empty()) invalidate_lingering_code(thread, lingering);
  if (request) reoptimize(thread, *request);
  return request || !lingering.empty();
}

void sleep_for(Thread& thread, int64_t nanos) {
  const Stopped stopped(thread);
  reoptimizer().parker.park(monotonic_nanos() + nanos);
}

[[noreturn]] void serve_every_sample(Thread& thread) {
  for (;;) {
    if (do_one_task(thread, false)) continue;
    futex_wake(reoptimizer().has_work);
    sleep_for(thread, kIdlePeriod);
  }
}

[[noreturn]] void sample_and_serve(Thread& thread) {
  constexpr int kSlowing = 512;  // The period grows by one part in so many.
  sleep_for(thread, kQuietStart - uptime_nanos());
  int64_t period = kShortestPeriod;
  int64_t rests_until = 0;
  int64_t sweeps_at = kForever;
  int empty_samples = 0;
  for (;;) {
    const SampledThreads threads = request_samples(thread);
    empty_samples = threads.running != 0 ? 0 : std::min(empty_samples + 1, kEmptySamplesUntilIdle);
    end_long_profilings();
    const int64_t start = monotonic_nanos();
    if (do_one_task(thread, start < rests_until)) {
      const int64_t end = monotonic_nanos();
      if (threads.running >= processor_count())
        rests_until = std::max(rests_until, end) + kRestWhenBusy * (end - start);
      sweeps_at = end + kIdleUntilSweep;
      period = kShortestPeriod;
      continue;
    }
    if (start >= sweeps_at) {
      ask_for_sweep();
      sweeps_at = kForever;
    }
    period = std::min(period + period / kSlowing, kLongestPeriod);
    const int64_t for_threads = threads.all * kPeriodForEachThread;
    sleep_for(thread, empty_samples == kEmptySamplesUntilIdle ? kIdlePeriod : std::max(period, for_threads));
  }
}

}  // namespace

void start_reoptimizer(Thread& thread) {
  // -Xbatch is there to make runs repeat, which samples by the clock would not.
  if (!flags.Reoptimize || (!flags.BackgroundCompilation && !samples_every_poll())) return;
  static constinit std::atomic<bool> has_tried = false, is_started = false;
  if (!has_tried && !has_tried.exchange(true))
    is_started = start_hidden_thread("Reoptimizer", kOptimizerStackSize,
                                     samples_every_poll() ? serve_every_sample : sample_and_serve);
  if (is_started && samples_every_poll()) thread.request(Thread::kSample);
}

void note_hot_code(const OptimizeRequest& request) {
  Reoptimizer& state = reoptimizer();
  const Locked locked(state.mutex);
  auto is_same = [&](const OptimizeRequest& other) {
    return other.method == request.method && other.osr_bci == request.osr_bci;
  };
  std::erase_if(state.hot, [&](const OptimizeRequest& other) { return is_same(other) && is_urgent(request); });
  if (std::ranges::none_of(state.hot, is_same))
    state.hot.insert(is_urgent(request) ? state.hot.begin() : state.hot.end(), request);
  note_work(state);
}

void note_lingering_frame(const Code& code) {
  Reoptimizer& state = reoptimizer();
  const Locked locked(state.mutex);
  if (std::ranges::count(state.lingering, &code) == 0) state.lingering.push_back(&code);
  note_work(state);
}

void wait_for_reoptimizer(Thread& thread) {
  std::atomic<uint32_t>& has_work = reoptimizer().has_work;
  if (has_work == 0) return;
  const Stopped stopped(thread);
  while (has_work != 0) futex_wait(has_work, 1);
}

void forget_reoptimizations_of_dead_classes() {
  Reoptimizer& state = reoptimizer();
  auto is_dead = [](const OptimizeRequest& request) { return is_being_unloaded(*request.method->holder); };
  std::erase_if(state.hot, is_dead);
  std::erase_if(state.progress, [&](const auto& row) { return is_dead(row.second.request); });
  for (const auto& [key, progress] : state.progress) {
    if (progress.contexts != nullptr) progress.contexts->forget_dead_classes();
  }
}

}  // namespace ijen
