#include "code/perf_map.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/flags.h"
#include "base/kept_file.h"
#include "base/log.h"
#include "base/os.h"

namespace ijen {
namespace {

int open_map() {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  // Anyone can write to /tmp, so an existing file or link is never written through.
  unlink(path.c_str());
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, 0600);
  if (descriptor < 0) warn("Cannot create {}", path);
  return descriptor;
}

}  // namespace

void add_to_perf_map(const void* start, size_t size, std::string_view name) {
  if (!flags.PerfMap || name.empty()) return;
  static const auto* const file = new KeptFile(open_map());
  std::string line = fmt::format("{:x} {:x} {}", reinterpret_cast<uintptr_t>(start), size, name);
  std::replace(line.begin(), line.end(), '\n', ' ');
  write_fully(file->descriptor(), line + '\n');
}

}  // namespace ijen
