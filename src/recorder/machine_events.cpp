#include "recorder/machine_events.h"

#include <link.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <set>

#include "base/flags.h"
#include "base/memory_budget.h"
#include "base/text.h"
#include "recorder/store.h"
#include "runtime/threads.h"
#include "thread/safepoint.h"

namespace ijen::recorder {
namespace {

// Java code may ask for an event on several threads. This guards the earlier readings that rates are taken from.
constinit Mutex<LockRank::Leaf> readings_mutex;

template <class Reading>
Reading exchange_reading(Reading& last, const Reading& next) {
  const Locked locked(readings_mutex);
  return std::exchange(last, next);
}

double share_of(int64_t part, int64_t whole) {
  return whole > 0 ? std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0) : 0;
}

// What follows `label` in each line that starts with it, without the blanks and the colon between.
std::vector<std::string> values_in(std::string_view text, std::string_view label) {
  std::vector<std::string> values;
  for (std::string_view line : split(text, '\n')) {
    if (consume_prefix(line, label))
      values.emplace_back(line.substr(std::min(line.find_first_not_of(" \t:"), line.size())));
  }
  return values;
}

std::string first_value_in(std::string_view text, std::string_view label) {
  const std::vector<std::string> values = values_in(text, label);
  return values.empty() ? "" : values.front();
}

int64_t first_number_in(std::string_view text, std::string_view label) {
  return std::strtoll(first_value_in(text, label).c_str(), nullptr, 10);
}

void os_information(const Request& request) {
  utsname names{};
  uname(&names);
  std::string release = first_value_in(read_file("/etc/os-release").value_or(""), "PRETTY_NAME=");
  std::erase(release, '"');
  request.emit({{"osVersion", fmt::format("{}\nuname: {} {} {} {}\n", release, names.sysname, names.release,
                                          names.version, names.machine)}});
}

void environment(const Request& request) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    std::string_view value = *entry;
    const std::string_view key = take_until(value, '=');
    request.emit({{"key", key}, {"value", value}});
  }
}

void cpu_information(const Request& request) {
  const std::string text = read_file("/proc/cpuinfo").value_or("");
  const std::vector<std::string> socket_of_each = values_in(text, "physical id");
  const auto sockets = std::max<int64_t>(std::ssize(std::set(socket_of_each.begin(), socket_of_each.end())), 1);
  const std::string vendor = first_value_in(text, "vendor_id"), model = first_value_in(text, "model name");
  const int64_t cores = sockets * first_number_in(text, "cpu cores");
  utsname names{};
  uname(&names);
  request.emit({{"cpu", fmt::format("{} {}", model, names.machine)},
                {"description",
                 fmt::format("Brand: {}, Vendor: {}\nSupports: {}", model, vendor, first_value_in(text, "flags"))},
                {"sockets", sockets},
                {"cores", cores != 0 ? cores : get_nprocs()},
                {"hwThreads", get_nprocs()}});
}

// The recording's clock is the system's, and never the processor's counter.
void clock_of_recording(const Request& request) {
  constexpr int64_t kTicksPerSecond = 1'000'000'000;
  request.emit({{"osFrequency", kTicksPerSecond}, {"fastTimeFrequency", kTicksPerSecond}});
}

// In nanoseconds. Those of the machine are summed over its processors.
struct ProcessorTimes {
  int64_t user = 0, system = 0, machine_busy = 0, machine_all = 0;
};

ProcessorTimes read_processor_times() {
  auto nanos_of = [](timeval time) { return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000; };
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  ProcessorTimes times{nanos_of(usage.ru_utime), nanos_of(usage.ru_stime)};
  // proc_stat(5). The columns for guests, which come later, are part of the first two.
  constexpr size_t kIdle = 3, kWaitingForIo = 4, kColumns = 8;
  const std::string line = first_value_in(read_file("/proc/stat").value_or(""), "cpu ");
  const std::vector<std::string_view> columns = split(line, ' ');
  for (size_t i = 0; i < std::min(columns.size(), kColumns); ++i) {
    const auto nanos =
        static_cast<int64_t>(parse_size(columns[i]).value_or(0)) * (1'000'000'000 / sysconf(_SC_CLK_TCK));
    times.machine_all += nanos;
    if (i != kIdle && i != kWaitingForIo) times.machine_busy += nanos;
  }
  return times;
}

void cpu_load(const Request& request) {
  static constinit ProcessorTimes last;
  const ProcessorTimes times = read_processor_times();
  const ProcessorTimes before = exchange_reading(last, times);
  if (before.machine_all == 0) return;
  const int64_t all = times.machine_all - before.machine_all;
  const double user = share_of(times.user - before.user, all);
  const double system = std::min(share_of(times.system - before.system, all), 1 - user);
  // The kernel counts the machine's time more coarsely.
  const double machine = std::max(share_of(times.machine_busy - before.machine_busy, all), user + system);
  request.emit({{"jvmUser", user}, {"jvmSystem", system}, {"machineTotal", machine}});
}

void load_of_threads(const Request& request) {
  const ThreadList list(&request.thread);
  for (Thread* thread : list.threads()) {
    if (is_alive(*thread)) record_load_of(*thread, request.time);
  }
}

void context_switches(const Request& request) {
  static constinit std::pair<int64_t, int64_t> last;
  const int64_t count = first_number_in(read_file("/proc/stat").value_or(""), "ctxt");
  const auto [count_before, time_before] = exchange_reading(last, {count, request.time});
  if (count_before == 0 || request.time <= time_before) return;
  request.emit({{"switchRate",
                 1e9 * static_cast<double>(count - count_before) / static_cast<double>(request.time - time_before)}});
}

void memory_of_machine(const Request& request) {
  const std::string text = read_file("/proc/meminfo").value_or("");
  const int64_t total = first_number_in(text, "MemTotal");
  request.emit({{"totalSize", total * KiB}, {"usedSize", (total - first_number_in(text, "MemAvailable")) * KiB}});
}

void swap_space(const Request& request) {
  const std::string text = read_file("/proc/meminfo").value_or("");
  request.emit(
      {{"totalSize", first_number_in(text, "SwapTotal") * KiB}, {"freeSize", first_number_in(text, "SwapFree") * KiB}});
}

void resident_size(const Request& request) {
  const std::string text = read_file("/proc/self/status").value_or("");
  request.emit({{"size", first_number_in(text, "VmRSS") * KiB}, {"peak", first_number_in(text, "VmHWM") * KiB}});
}

struct NativeLibrary {
  std::string path;
  uintptr_t start;
  uintptr_t end;
};

int note_library(dl_phdr_info* library, size_t /*size*/, void* list) {
  uintptr_t end = 0;
  for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type == PT_LOAD) end = std::max<uintptr_t>(end, segment.p_vaddr + segment.p_memsz);
  }
  if (*library->dlpi_name != 0)
    static_cast<std::vector<NativeLibrary>*>(list)->push_back(
        {library->dlpi_name, library->dlpi_addr, library->dlpi_addr + end});
  return 0;
}

void native_libraries(const Request& request) {
  std::vector<NativeLibrary> libraries;
  {
    const Stopped stopped(request.thread);  // It waits for the dynamic linker's lock.
    dl_iterate_phdr(note_library, &libraries);
  }
  for (const auto& [path, start, end] : libraries)
    request.emit({{"name", path}, {"baseAddress", start}, {"topAddress", end}});
}

constexpr PeriodicRow kMachineEvents[] = {
    {"OSInformation", os_information},
    {"InitialEnvironmentVariable", environment},
    {"CPUInformation", cpu_information},
    {"CPUTimeStampCounter", clock_of_recording},
    {"CPULoad", cpu_load},
    {"ThreadCPULoad", load_of_threads},
    {"ThreadContextSwitchRate", context_switches},
    {"PhysicalMemory", memory_of_machine},
    {"SwapSpace", swap_space},
    {"ResidentSetSize", resident_size},
    {"NativeLibrary", native_libraries},
};

}  // namespace

void record_load_of(Thread& thread, int64_t time) {
  constexpr int64_t kLeastNanos = 1'000'000;
  if (thread.os_id == 0 || !is_due("ThreadCPULoad", at(time))) return;
  const RecordedThread::Load next{monotonic_nanos(), thread_cpu_nanos(thread.os_id, CpuTime::UserAndSystem),
                                  thread_cpu_nanos(thread.os_id, CpuTime::User)};
  const RecordedThread::Load last = exchange_reading(state_of(thread).load, next);
  const int64_t elapsed = next.time - std::max(last.time, thread.java.statistics.start_nanos);
  const int64_t used = std::min(next.nanos - last.nanos, elapsed);
  if (used < kLeastNanos) return;
  const int64_t user = std::clamp<int64_t>(next.user_nanos - last.user_nanos, 0, used);
  const int64_t all = elapsed * processor_count();
  const int64_t id = Store().constants().describe_thread(thread);
  emit("ThreadCPULoad", at(time),
       {{"eventThread", id}, {"user", share_of(user, all)}, {"system", share_of(used - user, all)}});
}

std::span<const PeriodicRow> machine_events() { return kMachineEvents; }

}  // namespace ijen::recorder
