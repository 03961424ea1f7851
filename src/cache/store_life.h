// Opening, saving and closing the process's store. Until it is opened, it is empty and keeps nothing.
#pragma once

#include <cstdint>

namespace ijen::cache {

// By the flags and the settings, before there are other threads. `on_busy` is called once, on any thread and perhaps
// under a lock, when the run has done enough to be worth saving before its end.
void open_store(void (*on_busy)());

// The count of lookups and additions so far.
uint64_t store_activity();

// These block on the disk.
void save_store();
void close_store();

}  // namespace ijen::cache
