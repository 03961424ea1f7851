// What the VM knows of Flight Recorder by name, apart from the rows of recorder.def and recorder_natives.def.
#pragma once

#include <string_view>

#include "library/version.h"

namespace ijen::known {

inline constexpr std::string_view kRecorderModule = "jdk.jfr";
// Its resource that gives the VM's events and types their ids and fields.
inline constexpr std::string_view kRecorderMetadata = "jdk/jfr/internal/types/metadata.bin";

// The fields that the VM adds to an event's class, for the code that the recorder will put into its methods.
inline constexpr std::string_view kEventStartField = "startTime", kEventDurationField = "duration";
inline std::string_view event_settings_field() { return jdk_version < 21 ? "eventHandler" : "eventConfiguration"; }
// The events of java.base cannot name a class of the recorder.
inline std::string_view event_settings_descriptor(bool sees_recorder) {
  if (!sees_recorder) return "Ljava/lang/Object;";
  return jdk_version < 21 ? "Ljdk/jfr/internal/handlers/EventHandler;" : "Ljdk/jfr/internal/event/EventConfiguration;";
}

}  // namespace ijen::known
