// When the run cache is written: at exit, and from time to time in a program that runs on.
#pragma once

#include "thread/thread.h"

namespace ijen {

// Adds the entries that are gathered from the VM's state, such as profiles. It runs before each save, on a running
// thread while the others go on, and may use a safepoint.
using CacheGatherer = void (*)(Thread& thread);
inline constinit CacheGatherer cache_gatherer = nullptr;

// Runs at the VM's end, after the last save.
using ExitTask = void (*)();
inline constinit ExitTask after_last_save = nullptr;

// Before the first class is loaded.
void open_run_cache();

// In place of stop_threads_forever, at the VM's end: it gathers, stops the other threads and saves.
void stop_threads_and_save_cache(Thread& thread);

}  // namespace ijen
