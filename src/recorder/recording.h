// The one physical recording that serves all of the program's. Java code says when it runs and which file it goes to.
//
// A thread of its own takes batches from the store. With a file it appends them. Without one it keeps the newest in
// memory, each as an epoch of its own, so that the oldest can be dropped with their constants.
#pragma once

#include <optional>
#include <string>

#include "thread/handle.h"

namespace ijen::recorder {

// In bytes. Java code is then asked for the next file.
inline constinit std::atomic<size_t> chunk_size = 12 * MiB;

// Once, before the rest.
Throws<> start_recorder_thread(Thread& thread);
bool is_recorder_created();

bool is_recording();
void begin_recording(Thread& thread);
void end_recording(Thread& thread);

// Finishes the file that is open, and goes on in that one, or in memory. What was in memory goes to the new file.
void set_output(Thread& thread, std::optional<std::string> path);
// The file that is open will have no successor.
void mark_chunk_final();
bool should_rotate();
// Since 1970.
int64_t chunk_start_nanos();

// Makes all that has been written so far readable in the file.
void flush_recording(Thread& thread);
// Java code's description of all types.
void set_description(Thread& thread, std::string bytes);
void report_loss(size_t bytes);

}  // namespace ijen::recorder
