// The VM's side of the JDK's EventWriter, through which Java code writes its events straight into a thread's buffer.
//
// Java code writes an event at the buffer's committed end, and then moves that end. It calls the VM when the buffer is
// full. If an epoch begins in the middle of an event, it is told to write that event again.
#pragma once

#include "recorder/store.h"

namespace ijen::recorder {

inline constinit std::atomic<size_t> thread_buffer_size = 8 * KiB;

// The first is called for each event, and gives null until the thread has called the second.
Ref<> event_writer(Thread& thread);
Throws<Ref<>> new_event_writer(Thread& thread);

// Makes room for `wanted` more bytes of an event that has `used` so far, or else marks the writer as invalid. True if
// that has taken a larger buffer, so that it should be called again when the event is done.
bool make_room_for_event(Thread& thread, Handle<> writer, int32_t used, int32_t wanted);
// From JDK 21 on. Gives `end`; or where to write the event again; or 0 if the writer has been given a new position.
int64_t commit_event(Thread& thread, int64_t end);

// At the safepoint that starts an epoch.
void restart_java_writers(const Store& store);
// After that. Java code remembers which strings it has made constants of.
void empty_string_pool(Thread& thread);

}  // namespace ijen::recorder
