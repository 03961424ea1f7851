// Spelling out a recorded frame for Java.
#pragma once

#include "runtime/backtrace.h"

namespace ijen {

// Fills a java.lang.StackTraceElement. The caller keeps the frame's class alive.
Throws<> describe_frame(Thread& thread, Handle<> element, RecordedFrame frame);

// Class.getName: interned, and kept in the mirror.
Throws<Ref<>> class_name_string(Thread& thread, Class& klass);

}  // namespace ijen
