// Flight Recorder: all that the rest of the VM calls. docs/flight-recorder.md has the model.
//
// The JDK's module jdk.jfr has the API, the settings, the commands and the repository of files. This room is its other
// half, and does nothing until that module calls it:
//
//   natives.cpp         what the module asks of the VM
//   listener.cpp        events from the earlier rooms, which report them through object/vm_events.h
//   periodic.cpp        events that the module asks for, and samples.cpp those of the sampler
//   java_classes.cpp    events of Java code, which java_writers.cpp gives buffers to
//   store.cpp           where they all wait, with their constants
//   recording.cpp       takes them from there to a chunk_file.cpp
#pragma once

#include "object/class.h"
#include "service/commands.h"

namespace ijen::recorder {

// Null unless it is one of the module's.
NativeBody native_body_of(const Method& method);
// Before the initializer of an event's class.
Throws<> register_event_class(Thread& thread, Class& klass);

void add_commands(service::CommandTable& table);
// Once the class library has started: FlightRecorderOptions and StartFlightRecording. Gives a message if they are
// wrong.
Throws<std::optional<std::string>> obey_flags(Thread& thread);

}  // namespace ijen::recorder
