#include "tiering/sampling.h"

#include "base/flags.h"
#include "thread/safepoint.h"
#include "thread/stack_walk.h"
#include "tiering/installed/optimized_code.h"
#include "tiering/reoptimizer.h"

namespace ijen {
namespace {

// The top frame gets a whole sample, and each caller half as much as its callee.
constexpr uint32_t kWholeSample = 8;
// Code must gather its credit within so many samples, or in the end all code would be hot.
constexpr uint32_t kWindow = 8000;
// In samples.
constexpr uint32_t kLingeringLoop = 3, kLingeringCall = 40;
constexpr uint32_t kQuickInTests = 2, kProfilingInTests = 14;

std::atomic<uint32_t> samples_so_far = 0;

uint32_t threshold_of(const OptimizedInfo& info) {
  if (is_worth_leaving(info)) return info.osr_bci != OptimizedInfo::kWholeMethod ? kLingeringLoop : kLingeringCall;
  const bool is_profiling = info.stage == CodeStage::Profiling;
  if (samples_every_poll()) return is_profiling ? kProfilingInTests : kQuickInTests;
  return is_profiling ? flags.ReoptimizeThreshold / 2 : flags.ReoptimizeThreshold;
}

// The counts are rough, since threads race for them.
void credit(const Code& code, uint32_t amount, uint32_t now) {
  OptimizedInfo& info = *code.optimized_info();
  const bool may_get_better =
      info.state == OptimizedInfo::State::InUse && info.stage != CodeStage::Thorough && !info.is_last;
  if (!may_get_better && !is_worth_leaving(info)) return;
  if (info.credit == 0 || now - info.credited_since > kWindow) {
    info.credit = 0;
    info.credited_since = now;
  }
  info.credit += amount;
  if (info.credit < threshold_of(info) * kWholeSample) return;
  info.credit = 0;
  if (is_worth_leaving(info)) {
    note_lingering_frame(code);
  } else {
    note_hot_code({code.method(), info.osr_bci, info.osr_locks, info.stage});
  }
}

}  // namespace

bool samples_every_poll() { return flags.ReoptimizeThreshold == 0; }

SampledThreads request_samples(Thread& self) {
  const ThreadList list(&self);
  SampledThreads counts{.all = static_cast<int>(list.threads().size())};
  for (Thread* thread : list.threads()) {
    if (!thread->is_running() || !thread->java.object) continue;
    thread->request(Thread::kSample);
    ++counts.running;
  }
  return counts;
}

void take_sample(Thread& thread) {
  if (!samples_every_poll()) thread.withdraw(Thread::kSample);
  const uint32_t now = ++samples_so_far;
  uint32_t amount = kWholeSample;
  for (JavaFrame frame(thread.anchor); frame && amount != 0; frame = frame.caller_of_code()) {
    if (frame.optimized_site() != nullptr) credit(frame.code(), amount, now);
    amount /= 2;
  }
  if (samples_every_poll()) wait_for_reoptimizer(thread);
}

}  // namespace ijen
