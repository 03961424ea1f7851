#include "base/os.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <ctime>

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/recent_figure.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

const int64_t kStartNanos = monotonic_nanos();

int processors_in_affinity_mask() {
  cpu_set_t mask[8];  // The kernel refuses a mask that is smaller than its own, and it allows 8,192 processors.
  if (sched_getaffinity(0, sizeof mask, mask) == 0) return CPU_COUNT_S(sizeof mask, mask);
  return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace

int64_t monotonic_nanos() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

int64_t uptime_nanos() { return monotonic_nanos() - kStartNanos; }

int thread_cpu_clock(int32_t os_id, CpuTime kind) {
  // Linux's encoding. pthread_getcpuclockid gives only the second of these.
  constexpr uint32_t kUserClock = 5, kSchedulerClock = 6;
  return static_cast<clockid_t>(~static_cast<uint32_t>(os_id) << 3 |
                                (kind == CpuTime::User ? kUserClock : kSchedulerClock));
}

int64_t thread_cpu_nanos(int32_t os_id, CpuTime kind) {
  if (os_id == 0) return 0;  // It has yet to run, and the kernel would take 0 for the caller.
  auto read_clock = [&](CpuTime clock) -> int64_t {
    timespec time{};
    if (clock_gettime(thread_cpu_clock(os_id, clock), &time) != 0) return -1;
    return time.tv_sec * 1'000'000'000 + time.tv_nsec;
  };
  const int64_t total = read_clock(CpuTime::UserAndSystem);
  // User time counts whole ticks, so it can run ahead.
  return kind == CpuTime::User ? std::min(total, read_clock(CpuTime::User)) : total;
}

size_t installed_memory() {
  static const size_t installed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * page_size();
  return installed;
}

size_t physical_memory() {
  if (flags.MaxRAM != 0) return flags.MaxRAM;
  const size_t installed = installed_memory();
  if (!flags.UseContainerSupport) return installed;
  static const std::optional<uint64_t> limit = Cgroup::of_this_process().memory_limit();
  return std::min(installed, limit.value_or(installed));
}

int processor_count() {
  if (flags.ActiveProcessorCount > 0) return flags.ActiveProcessorCount;
  const int allowed = processors_in_affinity_mask();
  if (!flags.UseContainerSupport) return allowed;
  static constinit RecentFigure quota;
  const uint64_t limit = quota.get([] { return Cgroup::of_this_process().processor_limit().value_or(UINT64_MAX); });
  return static_cast<int>(std::min<uint64_t>(allowed, limit));
}

std::string with_process_id(std::string pattern) {
  const std::string pid = std::to_string(getpid());
  for (size_t at = 0; (at = pattern.find("%p", at)) != std::string::npos;) pattern.replace(at, 2, pid);
  return pattern;
}

std::optional<std::string> read_file(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return std::nullopt;
  std::string text;
  char buffer[4096];
  ssize_t count = 0;
  while ((count = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0) text.append(buffer, count);
  close(descriptor);
  if (count < 0) return std::nullopt;
  return text;
}

bool write_fully(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

}  // namespace ijen
