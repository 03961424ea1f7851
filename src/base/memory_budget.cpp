#include "base/memory_budget.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/flags.h"
#include "base/os.h"

namespace ijen {
namespace {

// For what grows unchecked between two looks: stacks, the compiler's work, native libraries.
constexpr size_t kMarginPart = 16, kLargestMargin = 256 * MiB;
// The kernel drops pages of files before it kills, but the VM's code and classes should stay.
constexpr size_t kMostCountedOfFiles = 32 * MiB;

}  // namespace

std::optional<size_t> memory_budget() {
  const size_t installed = static_cast<size_t>(sysconf(_SC_PHYS_PAGES)) * kPageSize;
  const size_t allowed = physical_memory();
  return flags.MaxRAM != 0 || allowed < installed ? std::optional(allowed) : std::nullopt;
}

int64_t room_in_budget() {
  size_t resident = 0;
  size_t of_files = 0;
  // NOLINTNEXTLINE(cert-err34-c): without /proc, nothing counts.
  std::sscanf(read_file("/proc/self/statm").value_or("").c_str(), "%*u %zu %zu", &resident, &of_files);
  const size_t counted = (resident - of_files) * kPageSize + std::min(of_files * kPageSize, kMostCountedOfFiles);
  const size_t budget = std::min<size_t>(physical_memory(), INT64_MAX);
  return static_cast<int64_t>(budget - std::min(budget / kMarginPart, kLargestMargin) - counted);
}

}  // namespace ijen
