// The files by which tools find this process, and which must go when it ends.
#pragma once

#include <cstdint>
#include <string>

namespace ijen {

enum class ProcessFile : uint8_t { Counters, AttachSocket, Count };

void remove_at_exit(ProcessFile file, const std::string& path);

// For the ways out that bypass exit(). Safe in a signal handler.
void remove_process_files();

}  // namespace ijen
