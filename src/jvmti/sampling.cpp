#include "jvmti/sampling.h"

#include <cmath>

#include "base/os.h"
#include "heap/reports/statistics.h"
#include "jvmti/call.h"
#include "jvmti/events.h"
#include "object/shape.h"
#include "thread/stack_walk.h"

namespace ijen::jvmti {
namespace {

constinit std::atomic<jint> sampling_interval = 512 * KiB;

// Exponential, so that no pattern of allocation can hide from it.
uint64_t distance_to_sample() {
  static thread_local constinit uint64_t state = 0;
  state = (state != 0 ? state : monotonic_nanos()) * 6364136223846793005 + 1442695040888963407;
  const double uniform = std::ldexp(static_cast<double>((state >> 11) + 1), -53);
  return static_cast<uint64_t>(-std::log(uniform) * sampling_interval);
}

bool is_sample_due(Thread& thread, AgentThread& state) {
  const uint64_t allocated = heap::allocated_bytes(thread);
  const bool is_due = allocated >= state.next_sample && (state.next_sample != 0 || sampling_interval == 0);
  if (allocated >= state.next_sample) state.next_sample = allocated + distance_to_sample();
  const size_t room = align_down(state.next_sample - allocated, object_alignment());
  Tlab& tlab = thread.mutator.tlab;
  tlab.end = tlab.top + std::min<size_t>(tlab.end - tlab.top, room);
  tlab.next_size = std::min(tlab.next_size, room);
  return is_due;
}

Error set_sampling_interval(Env& /*env*/, jint interval) {
  if (interval < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  sampling_interval = interval;
  return kOk;
}

}  // namespace

Ref<> report_new_object(Thread& thread, Ref<> object) {
  AgentThread& state = agent_thread(thread);
  if (phase != JVMTI_PHASE_LIVE || !thread.java.object || !thread.mutator.may_collect || state.is_reporting_allocation)
    return object;
  state.is_reporting_allocation = true;
  HandleScope scope(thread);
  const Handle<> rooted = scope.root(object);
  const Handle<> type = mirror_of(object->klass());
  const auto size = static_cast<jlong>(object->size());
  if (is_wanted(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC) && is_sample_due(thread, state))
    post(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, &Callbacks::SampledObjectAlloc, thread, OwnThread(), rooted, type, size);
  // That event is for what instrumenting the bytecode would miss.
  if (const JavaFrame frame(thread.anchor); !frame || frame.method().is(acc::kNative))
    post(JVMTI_EVENT_VM_OBJECT_ALLOC, &Callbacks::VMObjectAlloc, thread, OwnThread(), rooted, type, size);
  state.is_reporting_allocation = false;
  return rooted;
}

void bind_sampling(Table& table) {
  bind_anywhere<set_sampling_interval, Can::SampledAllocEvents>(table.SetHeapSamplingInterval);
}

}  // namespace ijen::jvmti
