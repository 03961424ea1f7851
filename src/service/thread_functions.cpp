// The table's functions for what threads have used: processor time and memory. A thread that is not alive has -1.
#include "base/os.h"
#include "heap/reports/statistics.h"
#include "runtime/exceptions.h"
#include "runtime/threads.h"
#include "service/table.h"
#include "service/thread_ids.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

using Measure = FunctionRef<int64_t(const Thread&)>;

int64_t measure_one(Thread& thread, int64_t id, Measure measure) {
  // Profilers and loggers ask about their own thread very often, and should not queue for the list.
  if (id == 0 || id == known::Thread_tid.get(thread.java.object)) return measure(thread);
  const ThreadList list(&thread);
  const Thread* other = find_threads(thread, list.threads(), {&id, 1})[0];
  return other != nullptr ? measure(*other) : -1;
}

Throws<> measure_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> results, Measure measure) {
  if (!ids || !results) return raise(thread, JavaError::NullPointer);
  if (ids->length() != results->length()) return raise(thread, JavaError::IllegalArgument);
  const ThreadList list(&thread);
  int64_t* result = results->data();
  for (const Thread* other : find_threads(thread, list.threads(), ids->elements())) {
    *result++ = other != nullptr ? measure(*other) : -1;
  }
  return {};
}

auto cpu_clock(bool with_system) {
  return [kind = with_system ? CpuTime::UserAndSystem : CpuTime::User](const Thread& thread) {
    return thread_cpu_nanos(thread.os_id, kind);
  };
}

int64_t cpu_time(Thread& thread, int64_t id, bool with_system) {
  return measure_one(thread, id, cpu_clock(with_system));
}

int64_t total_cpu_time(Thread& thread, int64_t id) { return cpu_time(thread, id, true); }

Throws<> cpu_times(Thread& thread, Handle<LongArray> ids, Handle<LongArray> results, bool with_system) {
  return measure_each(thread, ids, results, cpu_clock(with_system));
}

constexpr auto kAllocatedBytes = [](const Thread& thread) {
  return static_cast<int64_t>(heap::allocated_bytes(thread));
};

int64_t allocated_by_one(Thread& thread, int64_t id) { return measure_one(thread, id, kAllocatedBytes); }

Throws<> allocated_by_each(Thread& thread, Handle<LongArray> ids, Handle<LongArray> results) {
  return measure_each(thread, ids, results, kAllocatedBytes);
}

int64_t allocated_by_all(Thread& thread) {
  // The figure of a running thread is approximate, but the sum must never fall. Guarded by the list.
  static constinit uint64_t highest = 0;
  const ThreadList list(&thread);
  uint64_t sum = thread_counts.allocated_by_ended;
  for (const Thread* other : list.threads()) sum += heap::allocated_bytes(*other);
  highest = std::max(highest, sum);
  return static_cast<int64_t>(highest);
}

// The threads of the collectors and the optimizer are not listed.
int32_t internal_thread_times(Thread& /*thread*/, Handle<> /*names*/, Handle<> /*times*/) { return 0; }

}  // namespace

void add_thread_functions(ManagementTable& table) {
  table.set<total_cpu_time>(Entry::GetThreadCpuTime);
  table.set<cpu_time>(Entry::GetThreadCpuTimeWithKind);
  table.set<cpu_times>(Entry::GetThreadCpuTimesWithKind);
  table.set<allocated_by_one>(Entry::GetOneThreadAllocatedMemory);
  table.set<allocated_by_each>(Entry::GetThreadAllocatedMemory);
  table.set<allocated_by_all>(Entry::GetTotalThreadAllocatedMemory);
  table.set<internal_thread_times>(Entry::GetInternalThreadTimes);
}

}  // namespace ijen::service
