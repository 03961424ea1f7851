#include "recorder/emit.h"

#include "recorder/store.h"

namespace ijen::recorder {
namespace {

bool is_due(const Type& type, Times times) {
  return type.is_enabled && times.end - times.start >= type.threshold_nanos;
}

}  // namespace

bool is_due(std::string_view type_name, Times times) { return is_due(type_named(type_name), times); }

void emit(std::string_view type_name, Times times, FieldValues values) {
  const Type& type = type_named(type_name);
  if (!is_due(type, times)) return;
  int64_t thread_id = 0;
  StackTrace trace;
  if (Thread* thread = Thread::current(); thread != nullptr && type.has_thread) {
    if (type.has_stack_trace && is_excluded(*thread)) return;
    thread_id = use_own_thread(*thread);
    if (type.has_stack_trace && type.wants_stack_trace) trace = capture_stack_trace(*thread);
  }
  const Store store;
  const int64_t trace_id = store.has_room() ? store.constants().use_stack_trace(trace) : 0;
  store.add_event(type,
                  {{"startTime", times.start},
                   {"duration", times.end - times.start},
                   {"eventThread", thread_id},
                   {"stackTrace", trace_id}},
                  values);
}

}  // namespace ijen::recorder
