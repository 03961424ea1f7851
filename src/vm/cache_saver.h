// When the run cache is written: at exit, and from time to time in a program that runs on.
#pragma once

#include "thread/thread.h"

namespace ijen {

// Before the first class is loaded.
void open_run_cache();

// Adds the entries that are made from the VM's state, which are the profiles. It comes before each save.
void gather_for_cache(Thread& thread);

}  // namespace ijen
