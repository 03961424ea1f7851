// Ijen.memory: every area of memory, as the VM counts it and as the kernel does. No other thread stops for it.
#include <algorithm>

#include "base/os.h"
#include "base/text.h"
#include "explain/json_lines.h"
#include "loading/loader.h"
#include "runtime/memory_areas.h"
#include "service/pools.h"
#include "service/tool_commands.h"
#include "service/tool_reports.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

int64_t as_figure(size_t bytes) { return bytes > INT64_MAX ? kNoFigure : static_cast<int64_t>(bytes); }

MemoryArea area_from(const char* id, const char* name, const Usage& usage, const char* part_of = "") {
  return {id, name, part_of, as_figure(usage.used), as_figure(usage.committed), as_figure(usage.max)};
}

// The JDK's classes are not loaded for these two, so the figures are 0 if the program has had no use for them.
MemoryArea direct_buffer_area() {
  auto counter = [](KnownField<Ref<>> field) { return known::AtomicLong_value.get_if_in(field.get_static()); };
  return {"direct",
          "Direct buffers",
          "",
          counter(known::Bits_TOTAL_CAPACITY),
          counter(known::Bits_RESERVED_MEMORY),
          known::VM_directMemory.get_static(),
          counter(known::Bits_COUNT)};
}

MemoryArea mapped_buffer_area() {
  auto sum = [](auto first, auto second) { return int64_t{first.get_static()} + second.get_static(); };
  return {"mapped",
          "Mapped buffers",
          "",
          sum(known::DefaultUnmapper_totalCapacity, known::SyncUnmapper_totalCapacity),
          sum(known::DefaultUnmapper_totalSize, known::SyncUnmapper_totalSize),
          kNoFigure,
          sum(known::DefaultUnmapper_count, known::SyncUnmapper_count)};
}

MemoryArea stack_area(Thread& thread) {
  const ThreadList list(&thread);
  MemoryArea area{"stacks", "Thread stacks", "", kNoFigure, 0, kNoFigure, std::ssize(list.threads())};
  for (const Thread* other : list.threads()) {
    const uintptr_t end = other->stack.end, base = other->stack.base;
    if (end != 0 && base > end) area.total += as_figure(base - end);
  }
  return area;
}

// FileChannel.map makes shared mappings. So do the JDK for its classes, the C library, and the VM for its counters.
int64_t resident_in_mapped_buffers(Thread& thread) {
  const Stopped stopped(thread);
  const std::string mappings = read_file("/proc/self/smaps").value_or("");
  size_t bytes = 0;
  bool counts = false;
  for (const std::string_view line : split(mappings, '\n')) {
    std::string_view rest = line;
    if (!take_until(rest, ' ').ends_with(':')) {
      counts = take_until(rest, ' ').ends_with('s') && !rest.ends_with("/lib/modules") &&
               !rest.ends_with("/gconv-modules.cache") && rest.find("/hsperfdata_") == std::string_view::npos;
    } else if (counts) {
      bytes += number_after("Rss:", line).value_or(0) * KiB;
    }
  }
  return as_figure(bytes);
}

// Shares out the process's resident memory, so that the areas add up to it.
void add_resident_memory(Thread& thread, MemoryReport& report) {
  auto area = [&](std::string_view id) -> MemoryArea& { return *std::ranges::find(report.areas, id, &MemoryArea::id); };
  const int64_t mapped = area("mapped").count > 0 ? resident_in_mapped_buffers(thread) : 0;
  const MemoryAreas measured = measure_memory_areas(thread);
  const int64_t rest = as_figure(measured.direct + measured.other);
  area("heap").resident = as_figure(measured.heap);
  area("metaspace").resident = as_figure(measured.classes);
  area("code").resident = as_figure(measured.code);
  area("stacks").resident = area("stacks").used = as_figure(measured.stacks);
  // A direct buffer is filled with zeros as it is made, so all of it is resident.
  area("direct").resident = std::min(area("direct").total, rest);
  area("mapped").resident = std::min({mapped, area("mapped").total, as_figure(measured.files)});
  const int64_t files = as_figure(measured.files) - area("mapped").resident, own = rest - area("direct").resident;
  report.areas.push_back({"files", "Libraries and images", "", files, files, kNoFigure, kNoFigure, files});
  report.areas.push_back({"own", "The VM's own, native code", "", own, own, kNoFigure, kNoFigure, own});
  report.resident = as_figure(measured.process.resident());
}

std::vector<CollectorWork> work_of_collectors() {
  std::vector<CollectorWork> work;
  // These are the times for which the program has stood still.
  if (heap::algorithm() == heap::Algorithm::Concurrent) {
    for (const heap::Collector collector : heap::shown_collectors()) {
      if (!heap::counts_only_pauses(collector)) continue;
      const CollectionReport last = last_collection(collector);
      work.push_back({heap::name_of(collector), as_figure(last.number), last.total_nanos});
    }
    return work;
  }
  for (const heap::Collector collector : {heap::Collector::Young, heap::Collector::Full}) {
    const heap::CollectorTotals totals = heap::totals_of(collector);
    work.push_back({heap::name_of(collector), as_figure(totals.count), totals.nanos});
  }
  // CMS's are in the time of its full collector already.
  if (heap::uses_regions()) {
    const heap::CollectorTotals cycles = heap::totals_of(heap::Collector::Cycle);
    work.push_back({"Pauses of concurrent cycles", as_figure(cycles.count), cycles.nanos});
  }
  return work;
}

}  // namespace

Throws<std::string> report_memory(Thread& thread, const CommandInput& input) {
  MemoryReport report;
  report.at = uptime_nanos();
  report.classes_unloaded = as_figure(class_counts.unloaded);
  report.classes_loaded = as_figure(class_counts.loaded);
  MemoryArea classes = area_from("metaspace", "Metaspace", usage_of(Pool::Metaspace));
  classes.count = report.classes_loaded - report.classes_unloaded;
  auto generation = [](const char* id, Pool pool) { return area_from(id, name_of(pool), usage_of(pool), "heap"); };
  report.areas = {area_from("heap", "Heap", heap_usage()),
                  generation("eden", Pool::Eden),
                  generation("survivor", Pool::Survivor),
                  generation("old", Pool::Tenured),
                  classes,
                  area_from("code", "Code cache", usage_of(Pool::CodeCache)),
                  direct_buffer_area(),
                  mapped_buffer_area(),
                  stack_area(thread)};
  report.budget = as_figure(memory_budget().value_or(kNoLimit));
  report.collectors = work_of_collectors();
  if (input.is_on("-quick")) {
    report.resident = as_figure(ProcessMemory::now().resident());
  } else {
    add_resident_memory(thread, report);
  }
  std::string json;
  explain::append_json(json, report);
  return json + "\n";
}

}  // namespace ijen::service
