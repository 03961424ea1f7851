// Writing one of the VM's own events:
//
//   emit("ThreadSleep", since(start), {{"time", millis}});
//
// It adds the thread and the stack trace if the type has them, and writes nothing unless the recordings' settings ask
// for it. The caller is a running thread, and no safepoint is reached.
#pragma once

#include "base/os.h"
#include "recorder/constants.h"

namespace ijen::recorder {

// A recording's ticks are uptime_nanos().
struct Times {
  int64_t start;
  int64_t end;
};
inline Times at(int64_t time) { return {time, time}; }
inline Times now() { return at(uptime_nanos()); }
inline Times since(int64_t start) { return {start, uptime_nanos()}; }

// For an event whose values cost something.
bool is_due(std::string_view type_name, Times times);
// A value for "eventThread" takes the place of the current thread.
void emit(std::string_view type_name, Times times, FieldValues values);

}  // namespace ijen::recorder
