// The events of the sampler: where threads are, in Java code and in native methods.
#pragma once

#include "recorder/metadata.h"
#include "thread/thread.h"

namespace ijen::recorder {

// 0 stops it. Any other type than those of samples is ignored.
void set_sampling_period(Thread& thread, const Type& type, int64_t nanos);

}  // namespace ijen::recorder
