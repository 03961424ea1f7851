// Finding the hottest optimized code, which counts nothing itself.
//
// Running threads are asked for a *sample* now and then. Each takes it at its next poll, and credits the code on top of
// its stack. The callers get some credit too, since it is they that could inline the top.
#pragma once

#include "optimizer/builder/request.h"
#include "thread/thread.h"

namespace ijen {

struct SampledThreads {
  int all = 0;
  int running = 0;  // Of the program's own.
};

// Asks the running threads of the program.
SampledThreads request_samples(Thread& self);

// For a thread at a poll that has been asked.
void take_sample(Thread& thread);

// With -XX:ReoptimizeThreshold=0, every poll is a sample, and the thread waits for what follows from it.
bool samples_every_poll();

}  // namespace ijen
