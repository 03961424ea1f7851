// The thread that compiles the hottest optimized code again.
//
// The first optimized code of a method is made quickly, from profiles that all callers share. If samples (sampling.h)
// show it to be hot, *profiling* code takes its place for a few milliseconds, and counts apart for each inlined call.
// From those counts comes the *thorough* code, which inlines by benefit. The run cache keeps that for later runs.
#pragma once

#include "code/code.h"
#include "optimizer/builder/request.h"
#include "thread/thread.h"

namespace ijen {

// For a thread that has found or asked for optimized code.
void start_reoptimizer(Thread& thread);

// These two reach no safepoint. The request has the stage of the code that is hot.
void note_hot_code(const OptimizeRequest& request);
// The code is worth leaving, but a frame of it runs on and on.
void note_lingering_frame(const Code& code);

// Until it has nothing left to do.
void wait_for_reoptimizer(Thread& thread);

// At the safepoint that unloads classes.
void forget_reoptimizations_of_dead_classes();

}  // namespace ijen
