// The events of threads, classes and compilers.
#pragma once

#include "object/vm_events.h"

namespace ijen::recorder {

void record(const events::MonitorEntered& event);
void record(const events::MonitorWaited& event);
void record(const events::Parked& event);
void record(const events::Slept& event);
void record(const events::WakesSleeper& event);
void record(const events::WasPinned& event);

void record(const events::ThreadStarting& event);
void record(const events::ThreadEnding& event);
void record(const events::ThreadGone& event);
void record(const events::ShuttingDown& event);

void record(const events::ClassDefined& event);
void record(const events::ClassLoaded& event);
void record(const events::ClassesUnloading& event);

void record(const events::Compiled& event);
void record(const events::Deoptimizing& event);

}  // namespace ijen::recorder
