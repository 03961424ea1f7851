// Turns what the earlier rooms report into events of the recording.
#pragma once

namespace ijen::recorder {

// After a change to the settings, or to whether anything records.
void listen_as_settings_say();

}  // namespace ijen::recorder
