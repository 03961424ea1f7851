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

// JDK 17 writes a class for each event, with the time and the process id in its name.
constexpr bool is_handler_for_one_run(std::string_view class_name) {
  constexpr std::string_view kPrefix = "jdk/jfr/internal/handlers/EventHandler";
  return class_name.starts_with(kPrefix) && class_name.find('_', kPrefix.size()) != std::string_view::npos;
}

}  // namespace ijen::known
