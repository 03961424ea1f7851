// The commands about the memory outside the heap.
#include <array>

#include "base/flags.h"
#include "base/mutex.h"
#include "code/code_cache.h"
#include "heap/heap.h"
#include "loading/class_space.h"
#include "runtime/exceptions.h"
#include "runtime/memory_areas.h"
#include "runtime/native_memory.h"
#include "service/commands.h"
#include "service/scale.h"
#include "service/tool_commands.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

// One of HotSpot's categories. What it calls committed is here what is resident.
struct MemoryCategory {
  const char* name = nullptr;
  size_t reserved = 0;
  size_t committed = 0;
  const char* counted = nullptr;
  size_t count = 0;
};
using MemorySummary = std::array<MemoryCategory, 7>;

constinit Mutex<LockRank::Leaf> baseline_mutex;
constinit std::optional<MemorySummary> memory_baseline;

size_t reserved_for_stacks(Thread& thread) {
  size_t bytes = 0;
  const ThreadList list(&thread);
  for (const Thread* other : list.threads()) {
    const uintptr_t end = other->stack.end, base = other->stack.base;
    if (end != 0 && base > end) bytes += base - end;
  }
  return bytes;
}

MemorySummary summarize_memory(Thread& thread) {
  const MemoryAreas areas = measure_memory_areas(thread);
  MemorySummary summary = {{
      {"Java Heap", heap::maximum(), areas.heap},
      {"Class", metaspace::capacity(), areas.classes, "classes", class_counts.loaded - class_counts.unloaded},
      {"Thread", reserved_for_stacks(thread), areas.stacks, "thread", areas.thread_count},
      {"Code", code_cache::capacity(), areas.code},
      {"Internal", 0, areas.other},
      {"Other", 0, areas.direct},
      {"Mapped Files", 0, areas.files},
  }};
  for (MemoryCategory& category : summary) category.reserved = std::max(category.reserved, category.committed);
  return summary;
}

MemoryCategory total_of(const MemorySummary& summary) {
  MemoryCategory total;
  for (const MemoryCategory& category : summary) {
    total.reserved += category.reserved;
    total.committed += category.committed;
  }
  return total;
}

std::string describe_summary(const MemorySummary& now, const MemorySummary& before, Scale scale) {
  auto figure = [&](size_t bytes, size_t earlier) {
    const std::string change = scale.whole(static_cast<int64_t>(bytes - earlier));
    return scale.whole(static_cast<int64_t>(bytes)) + (change[0] == '0'   ? ""
                                                       : change[0] == '-' ? " " + change
                                                                          : " +" + change);
  };
  auto figures = [&](const MemoryCategory& category, const MemoryCategory& earlier) {
    return fmt::format("reserved={}, committed={}", figure(category.reserved, earlier.reserved),
                       figure(category.committed, earlier.committed));
  };
  std::string text =
      fmt::format("\nNative Memory Tracking:\n\nTotal: {}\n\n", figures(total_of(now), total_of(before)));
  for (size_t i = 0; i < now.size(); ++i) {
    if (now[i].reserved == 0 && before[i].reserved == 0) continue;
    text += fmt::format("-{:>26} ({})\n", now[i].name, figures(now[i], before[i]));
    if (now[i].counted != nullptr) text += fmt::format("{:28}({} #{})\n", "", now[i].counted, now[i].count);
    text += "\n";
  }
  return text;
}

Throws<std::string> native_memory(Thread& thread, const CommandInput& input) {
  const Scale scale = TRY(Scale::parse(thread, input.text("scale")));
  if (input.is_on("detail") || input.is_on("detail.diff")) {
    return raise(thread, JavaError::UnsupportedOperation,
                 "Ijen does not track native memory by call site; use summary");
  }
  const MemorySummary now = summarize_memory(thread);
  const Locked locked(baseline_mutex);
  if (input.is_on("baseline")) {
    memory_baseline = now;
    return std::string("Baseline succeeded\n");
  }
  if (!input.is_on("summary.diff")) return describe_summary(now, now, scale);
  return memory_baseline ? describe_summary(now, *memory_baseline, scale) : "No baseline for comparison\n";
}

Throws<std::string> trim_native_heap(Thread& thread, const CommandInput& /*input*/) {
  const size_t before = ProcessMemory::now().resident();
  give_back_native_memory(thread);
  const size_t after = ProcessMemory::now().resident();
  return fmt::format("Trim native heap: RSS: {}K->{}K ({:+}K)\n", before / KiB, after / KiB,
                     static_cast<int64_t>(after / KiB - before / KiB));
}

Throws<std::string> code_cache_summary(Thread& /*thread*/, const CommandInput& /*input*/) {
  const size_t size = code_cache::capacity(), used = code_cache::used();
  return fmt::format("CodeCache: size={}Kb used={}Kb max_used={}Kb free={}Kb\n compilation: {}\n", size / KiB,
                     used / KiB, std::max(used, code_cache::committed()) / KiB, (size - used) / KiB,
                     flags.UseCompiler ? "enabled" : "disabled (interpreter mode)");
}

}  // namespace

// clang-format off
void add_memory_commands(CommandTable& table) {
  table.push_back({"Compiler.codecache", code_cache_summary, "Shows how full the code cache is.", "Low", kToMonitor});
  table.push_back({"Ijen.memory", report_memory, "Gives every area of memory, as JSON for the tool ijen.", "Medium", kToMonitor,
                   {switch_option("-quick", "Leaves out which areas are resident, which takes a walk of the page tables.")},
                   /*is_for_attach_only=*/true});
  table.push_back({"System.trim_native_heap", trim_native_heap, "Gives free memory outside the heap back to the system.",
                   "Low", kToControl});
  table.push_back({"VM.native_memory", native_memory, "Shows where the process's resident memory is.", "Medium", kToMonitor,
                   {switch_option("summary", "Shows each area; this is the default."),
                    switch_option("baseline", "Remembers the figures."),
                    switch_option("summary.diff", "Shows each area with its change since the baseline."),
                    switch_option("detail", "Not supported."), switch_option("detail.diff", "Not supported."),
                    text_option("scale", "The unit: B, KB, MB or GB.", "KB")}});
}
// clang-format on

}  // namespace ijen::service
