#include "base/memory_budget.h"

#include <algorithm>
#include <atomic>
#include <charconv>

#include "base/flags.h"
#include "base/os.h"
#include "base/text.h"

namespace ijen {
namespace {

constexpr size_t kMarginPart = 16, kLargestMargin = 256 * MiB;
// The kernel drops pages of files before it kills, but the VM's code and classes should stay.
constexpr size_t kMostCountedOfFiles = 32 * MiB;
constexpr size_t kKernelStack = 16 * KiB;

constinit std::atomic<int64_t> promised = 0;

}  // namespace

std::optional<size_t> memory_budget() {
  const size_t allowed = physical_memory();
  return flags.MaxRAM != 0 || allowed < installed_memory() ? std::optional(allowed) : std::nullopt;
}

size_t budget_margin() { return std::min(physical_memory() / kMarginPart, kLargestMargin); }

int64_t room_in_budget() {
  // Read first, or memory that is touched in between would be in neither figure.
  const int64_t untouched = promised;
  const size_t budget = std::min<size_t>(physical_memory(), INT64_MAX);
  return static_cast<int64_t>(budget - budget_margin() - ProcessMemory::now().counted()) - untouched;
}

void promise_memory(int64_t size) { promised += size; }

ProcessMemory ProcessMemory::now() { return from_status(read_file("/proc/self/status").value_or("")); }

ProcessMemory ProcessMemory::from_status(std::string_view status) {
  ProcessMemory memory;
  size_t resident = 0;
  while (!status.empty()) {
    const std::string_view line = take_until(status, '\n');
    resident += number_after("VmRSS:", line).value_or(0) * KiB;
    memory.shared += number_after("RssShmem:", line).value_or(0) * KiB;
    memory.of_files += number_after("RssFile:", line).value_or(0) * KiB;
    memory.in_kernel += number_after("VmPTE:", line).value_or(0) * KiB;
    memory.in_kernel += number_after("Threads:", line).value_or(0) * kKernelStack;
  }
  // Not RssAnon, since some kernels give the sum alone.
  memory.anonymous = resident - std::min(resident, memory.shared + memory.of_files);
  return memory;
}

size_t ProcessMemory::counted() const {
  return anonymous + shared + std::min(of_files, kMostCountedOfFiles) + in_kernel;
}

std::optional<size_t> number_after(std::string_view label, std::string_view line) {
  if (!consume_prefix(line, label)) return std::nullopt;
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  size_t number = 0;
  if (std::from_chars(line.data(), line.data() + line.size(), number).ec != std::errc()) return std::nullopt;
  return number;
}

}  // namespace ijen
