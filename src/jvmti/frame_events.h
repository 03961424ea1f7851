// The events of the current thread's newest frame: its start, its instructions, its exceptions and its end.
#pragma once

#include <optional>

#include "object/class.h"
#include "thread/handle.h"
#include "thread/thread.h"

namespace ijen::jvmti {

void report_entry(Thread& thread);
void report_instruction(Thread& thread);
// If it is watched. `object` is null for a static one, and `stored` is absent for a read.
void report_field_event(Thread& thread, Field& field, Handle<> object, std::optional<Value> stored);
void report_exit(Thread& thread, const Value* result);  // Null for an exception.

// The unwinder calls the first at each frame. Only the first time counts.
void report_throw(Thread& thread);
void report_catch(Thread& thread, Bci handler);
void forget_exception_in_flight(Thread& thread);

// For the event FramePop.
bool is_frame_awaited(Thread& thread);
void stop_awaiting_frame(Thread& thread);

}  // namespace ijen::jvmti
