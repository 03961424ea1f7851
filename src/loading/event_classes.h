// The shape that the VM gives to the classes of Flight Recorder's events, whether or not anything records.
//
// A recording puts code into an event's methods by redefining its class, and a redefinition cannot add members. So
// each such class gets three fields and five empty methods as it is loaded. Those override methods that are final for
// javac, so their class is loaded without that flag.
#pragma once

#include <optional>
#include <vector>

#include "object/known.h"

namespace ijen {

// Of a class or a draft that has its superclass. Abstract ones count too.
inline bool is_event_class(const Class& klass) {
  return klass.super != nullptr && is_subclass(*klass.super, KnownClass::InternalEvent);
}

// The bytes that take the place of an event class's `file`. Nothing if it has its shape already or needs none, or if it
// has one of those members itself, or no room for them.
std::optional<std::vector<uint8_t>> shape_event_class(const Class& klass, const ClassFile& file);

// The same for bytes that are to redefine any class. An agent may give them as javac wrote them.
std::optional<std::vector<uint8_t>> shape_next_version(const Class& klass, Bytes bytes);

// The static field in which the recorder keeps the class's settings. Null unless the class has been given its shape.
Field* event_settings_of(const Class& klass);

}  // namespace ijen
