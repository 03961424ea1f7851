// The classes of Java code's events, which loading/event_classes.h has given their shape.
//
// Such a class is registered with the recorder as it is initialized. That loads much of the recorder, so in a program
// that does not record it is put off until someone asks about the class. When a recording enables the event, Java code
// has the class retransformed, and supplies the new bytes.
#pragma once

#include "thread/handle.h"

namespace ijen::recorder {

// For those that were put off. All later ones are registered at once.
Throws<> register_event_classes(Thread& thread);

// A java.util.List.
Throws<Ref<>> all_event_classes(Thread& thread);
// The object in which Java code keeps a class's settings.
Throws<Ref<>> event_settings(Thread& thread, Class& klass);
bool set_event_settings(Thread& thread, Class& klass, Handle<> settings);
// Whether it could not be given its shape.
bool is_unfit_event_class(Thread& thread, Class& klass);
bool is_instrumented(Thread& thread, Class& klass);

// On JDK 17 and 21 also of Throwable, files and sockets, whose events are put in this way.
Throws<> instrument_classes(Thread& thread, Handle<ObjectArray> classes);

void forget_classes(std::span<Class* const> dead);
int64_t unloaded_event_class_count(Thread& thread);

}  // namespace ijen::recorder
