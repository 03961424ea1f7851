#include "runtime/memory_areas.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "base/virtual_memory.h"
#include "runtime/class_supplier.h"
#include "runtime/native_memory.h"
#include "thread/safepoint.h"

namespace ijen {
namespace {

uintptr_t heap_end() { return reach_of_references(object_alignment()); }

struct Mapping {
  uintptr_t start = 0;
  bool is_executable = false;
  size_t anonymous = 0;  // Resident bytes.

  bool is_metaspace() const { return metaspace::contains(start); }
  bool is_heap() const { return start >= metaspace::kHighest && start < heap_end() && !is_metaspace(); }
};

// The kernel measures each mapping as it is read, so stopping at `end` saves most of the work.
void for_each_mapping(uintptr_t end, FunctionRef<void(const Mapping&)> visit) {
  // The kernel joins metaspace and a heap that starts at its end, unless a page between them has other advice.
  const uintptr_t page_before_heap = metaspace::kHighest - page_size();
  if (metaspace::contains(page_before_heap))
    madvise(reinterpret_cast<void*>(page_before_heap), page_size(), MADV_RANDOM);
  FILE* file = std::fopen("/proc/self/smaps", "re");
  if (file == nullptr) return;
  Mapping mapping;
  for (char line[PATH_MAX + 128]; mapping.start < end && std::fgets(line, sizeof line, file) != nullptr;) {
    uintptr_t start = 0;
    char rights[4];
    // NOLINTNEXTLINE(cert-err34-c): the kernel's numbers fit.
    if (std::sscanf(line, "%" SCNxPTR "-%*x %4c", &start, rights) == 2) {
      mapping = {start, rights[2] == 'x'};
    } else if (const std::optional<size_t> kibibytes = number_after("Anonymous:", line)) {
      mapping.anonymous = *kibibytes * KiB;
      visit(mapping);
    }
  }
  (void)std::fclose(file);
}

}  // namespace

size_t resident_heap_bytes() {
  size_t bytes = 0;
  for_each_mapping(heap_end(), [&](const Mapping& mapping) { bytes += mapping.is_heap() ? mapping.anonymous : 0; });
  return bytes;
}

MemoryAreas measure_memory_areas(Thread& thread) {
  MemoryAreas areas;
  {
    const ThreadList list(&thread);
    areas.thread_count = list.threads().size();
    for (const Thread* other : list.threads()) {
      // A thread that is starting may have only one of the two.
      const uintptr_t end = other->stack.end;
      const uintptr_t base = other->stack.base;
      if (end != 0 && base > end) areas.stacks += resident_bytes(reinterpret_cast<void*>(end), base - end);
    }
  }
  for_each_mapping(UINTPTR_MAX, [&](const Mapping& mapping) {
    if (mapping.is_heap()) areas.heap += mapping.anonymous;
    if (mapping.is_metaspace()) areas.classes += mapping.anonymous;
    if (mapping.is_executable) areas.code += mapping.anonymous;
  });
  areas.classes += class_supplier->class_file_bytes();
  areas.direct = direct_memory_bytes();
  areas.budget = memory_budget();
  areas.process = ProcessMemory::now();
  areas.files = areas.process.of_files + areas.process.shared;

  // Other threads run on between the readings.
  areas.other = areas.process.anonymous;
  for (size_t* area : {&areas.heap, &areas.code, &areas.stacks, &areas.classes, &areas.direct}) {
    *area = std::min(*area, areas.other);
    areas.other -= *area;
  }
  return areas;
}

std::string describe(const MemoryAreas& areas) {
  std::string text;
  auto add = [&](std::string_view name, size_t bytes) {
    text += fmt::format("  {:<36}{:>8}.{} MiB\n", name, bytes / MiB, bytes % MiB * 10 / MiB);
  };
  add("Java heap", areas.heap);
  add("Metaspace and class files", areas.classes);
  add("Code cache", areas.code);
  if (areas.budget) add("Direct buffers and Unsafe", areas.direct);
  add(fmt::format("Stacks of {} threads", areas.thread_count), areas.stacks);
  add("Mapped files", areas.files);
  add("The VM's own and native code", areas.other);
  add("Resident", areas.process.resident());
  if (!areas.budget) return text;
  const ProcessMemory& process = areas.process;
  add("  less files the kernel can drop",
      process.resident() + process.in_kernel + process.swapped - process.shared_of_others - process.counted());
  if (process.shared_of_others != 0) add("  less what other cgroups pay for", process.shared_of_others);
  if (process.swapped != 0) add("  plus swap", process.swapped);
  add("  plus page tables and kernel stacks", areas.process.in_kernel);
  add("Counted", areas.process.counted());
  add("Margin", budget_margin());
  add("Budget", *areas.budget);
  return text;
}

}  // namespace ijen
