#include "base/memory_budget.h"

#include <sys/sysinfo.h>

#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/cgroup.h"
#include "base/flags.h"
#include "base/os.h"
#include "base/recent_figure.h"
#include "base/text.h"

namespace ijen {
namespace {

constexpr size_t kMarginPart = 16, kLargestMargin = 256 * MiB;
// The kernel drops pages of files before it kills, but the VM's code and classes should stay.
constexpr size_t kMostCountedOfFiles = 32 * MiB;
constexpr size_t kKernelStack = 16 * KiB;

constinit std::atomic<int64_t> promised = 0;
constinit std::atomic<size_t> last_counted = 0;

bool is_budget_of_cgroup() {
  if (flags.MaxRAM != 0 || !flags.UseContainerSupport) return false;
  static const bool is_limited = physical_memory() < installed_memory();
  return is_limited;
}

// What the group may have in swap, if the machine has so much to spare.
size_t usable_swap() {
  struct sysinfo machine {};
  if (sysinfo(&machine) != 0 || machine.totalswap == 0) return 0;
  const size_t available = machine.freeswap * machine.mem_unit + ProcessMemory::now().swapped;
  return std::min(available, Cgroup::of_this_process().swap_limit().value_or(SIZE_MAX));
}

// A container can be resized as it runs. A limit that cannot be read, for lack of descriptors, stays as it was.
size_t budget_of_cgroup() {
  static constinit RecentFigure budget;
  static std::atomic<size_t> last_limit = physical_memory();
  return budget.get([] {
    if (const std::optional<uint64_t> limit = Cgroup::of_this_process().memory_limit()) last_limit = *limit;
    return last_limit + usable_swap();
  });
}

// Shared memory is charged to the group that touched it first.
size_t own_part_of(size_t shared) {
  if (shared == 0 || !is_budget_of_cgroup()) return shared;
  return std::min(shared, Cgroup::of_this_process().shared_memory().value_or(shared));
}

}  // namespace

bool has_memory_budget() { return flags.MaxRAM != 0 || is_budget_of_cgroup(); }

std::optional<size_t> memory_budget() {
  if (!has_memory_budget()) return std::nullopt;
  return flags.MaxRAM != 0 ? flags.MaxRAM : budget_of_cgroup();
}

size_t budget_margin() { return std::min(physical_memory() / kMarginPart, kLargestMargin); }

int64_t room_in_budget() {
  // Read first, or memory that is touched in between would be in neither figure.
  const int64_t untouched = promised;
  const size_t budget = std::min<size_t>(memory_budget().value_or(physical_memory()), INT64_MAX);
  // A process with no descriptor to spare cannot read its figures, and is not empty for that.
  if (const size_t counted = ProcessMemory::now().counted(); counted != 0) last_counted = counted;
  return static_cast<int64_t>(budget - budget_margin() - last_counted) - untouched;
}

void promise_memory(int64_t size) { promised += size; }

ProcessMemory ProcessMemory::now() {
  ProcessMemory memory = from_status(read_file("/proc/self/status").value_or(""));
  memory.shared_of_others = memory.shared - own_part_of(memory.shared);
  return memory;
}

ProcessMemory ProcessMemory::from_status(std::string_view status) {
  ProcessMemory memory;
  size_t resident = 0;
  while (!status.empty()) {
    const std::string_view line = take_until(status, '\n');
    resident += number_after("VmRSS:", line).value_or(0) * KiB;
    memory.shared += number_after("RssShmem:", line).value_or(0) * KiB;
    memory.of_files += number_after("RssFile:", line).value_or(0) * KiB;
    memory.swapped += number_after("VmSwap:", line).value_or(0) * KiB;
    memory.in_kernel += number_after("VmPTE:", line).value_or(0) * KiB;
    memory.in_kernel += number_after("Threads:", line).value_or(0) * kKernelStack;
  }
  // Not RssAnon, since some kernels give the sum alone.
  memory.anonymous = resident - std::min(resident, memory.shared + memory.of_files);
  return memory;
}

size_t ProcessMemory::counted() const {
  return anonymous + swapped + shared - shared_of_others + std::min(of_files, kMostCountedOfFiles) + in_kernel;
}

std::optional<size_t> number_after(std::string_view label, std::string_view line) {
  if (!consume_prefix(line, label)) return std::nullopt;
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  size_t number = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace ijen
