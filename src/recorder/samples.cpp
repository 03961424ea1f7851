#include "recorder/samples.h"

#include "base/log.h"
#include "base/os.h"
#include "recorder/store.h"
#include "thread/sampler.h"

namespace ijen::recorder {
namespace {

class RecordingProfiler final : public Profiler {
 public:
  constexpr RecordingProfiler(const char* type_name, Subject subject, int most_threads)
      : type_name_(type_name), subject_(subject), most_threads_(most_threads) {}

  bool writes(const Type& type) const { return type.name() == type_name_; }

  // Java code holds a lock while it changes the settings.
  void set_period(Thread& thread, int64_t nanos) {
    if (nanos == period_) return;
    if (std::exchange(period_, nanos) != 0) stop_sampling(&thread, *this);
    if (nanos == 0 || start_sampling(&thread, *this, {subject_, nanos, stack_depth, most_threads_})) return;
    period_ = 0;
    warn("Flight Recorder takes no samples for {}, since the system has no thread or memory for that", type_name_);
  }

 private:
  void take(const Sample& sample) override {
    const RecordedThread* state = sample.thread.recorded;
    if (state == nullptr || state->id == 0 || state->is_excluded) return;
    // Only the samples of processor time say that they have failed.
    if (sample.frames.empty() && !(sample.has_failed && subject_ == Subject::ProcessorTime)) return;
    const StackTrace trace{{sample.frames.begin(), sample.frames.end()}, sample.is_truncated};
    const int64_t thread_id = sample.virtual_thread_id != 0 ? sample.virtual_thread_id : state->id.load();
    const Store store;
    if (!store.has_room()) return;
    if (sample.virtual_thread_id != 0) store.constants().use_virtual_thread(thread_id);
    store.add_event(type_named(type_name_), {{"startTime", sample.time - (monotonic_nanos() - uptime_nanos())},
                                             {"sampledThread", thread_id},
                                             {"eventThread", thread_id},
                                             {"stackTrace", store.constants().use_stack_trace(trace)},
                                             {"state", "STATE_RUNNABLE"},
                                             {"failed", sample.has_failed},
                                             {"samplingPeriod", sample.nanos}});
  }

  const char* type_name_;
  Subject subject_;
  int most_threads_;
  int64_t period_ = 0;
};

// Tools take each sample for one period of one thread, and HotSpot looks at as few threads in each.
constinit RecordingProfiler recording_profilers[] = {{"ExecutionSample", Profiler::Subject::Running, 5},
                                                     {"NativeMethodSample", Profiler::Subject::InNative, 1},
                                                     {"CPUTimeSample", Profiler::Subject::ProcessorTime, 0}};

}  // namespace

void set_sampling_period(Thread& thread, const Type& type, int64_t nanos) {
  for (RecordingProfiler& profiler : recording_profilers) {
    if (profiler.writes(type)) profiler.set_period(thread, std::max<int64_t>(nanos, 0));
  }
}

}  // namespace ijen::recorder
