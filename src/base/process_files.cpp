#include "base/process_files.h"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

namespace ijen {
namespace {

constinit std::atomic<const char*> process_file_paths[static_cast<size_t>(ProcessFile::Count)] = {};
// A child that native code forks must leave them alone.
constinit std::atomic<pid_t> process_files_owner = 0;

}  // namespace

void remove_at_exit(ProcessFile file, const std::string& path) {
  process_file_paths[static_cast<size_t>(file)] = strdup(path.c_str());
  if (process_files_owner.exchange(getpid()) == 0) (void)std::atexit(remove_process_files);
}

void remove_process_files() {
  if (process_files_owner == 0 || process_files_owner != getpid()) return;
  for (std::atomic<const char*>& kept : process_file_paths) {
    if (const char* path = kept.exchange(nullptr)) unlink(path);
  }
}

}  // namespace ijen
