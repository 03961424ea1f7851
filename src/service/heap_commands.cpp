// The commands about the Java heap.
#include "heap/heap.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "service/commands.h"
#include "service/heap_dump.h"
#include "service/heap_reports.h"
#include "service/tool_commands.h"

namespace ijen::service {
namespace {

Throws<std::string> heap_info(Thread& /*thread*/, const CommandInput& /*input*/) { return describe_heap(); }

// DisableExplicitGC is meant for the program, not for its operator.
Throws<std::string> collect(Thread& thread, const CommandInput& /*input*/) {
  heap::collect(thread, CollectionCause::DiagnosticCommand);
  return std::string();
}

Throws<std::string> finalize(Thread& thread, const CommandInput& /*input*/) {
  TRY(upcall(thread, KnownMethod::System_runFinalization));
  return std::string();
}

Throws<std::string> finalizer_info(Thread& thread, const CommandInput& /*input*/) {
  const Ref<ObjectArray> entries =
      TRY(upcall(thread, KnownMethod::FinalizerHistogram_getFinalizerHistogram)).ref<ObjectArray>();
  if (entries->length() == 0) return std::string("No instances waiting for finalization found\n");
  constexpr auto kCount = known::FinalizerHistogramEntry_instanceCount;
  constexpr auto kName = known::FinalizerHistogramEntry_className;
  if (!kCount.is_in(entries->at(0)) || !kName.is_in(entries->at(0)))
    return raise(thread, JavaError::NoSuchField, "instanceCount or className");
  std::string text =
      "Unreachable instances waiting for finalization\n#instances  class name\n-----------------------\n";
  for (int32_t i = 0; i < entries->length(); ++i) {
    text += fmt::format("{:10}  {}\n", kCount.get(entries->at(i)), to_utf8(kName.get(entries->at(i))));
  }
  return text;
}

Throws<std::string> histogram(Thread& thread, const CommandInput& input) {
  if (input.number("-parallel") < 0) {
    return fmt::format("Parallel thread number out of range (>=0): {}\n", input.number("-parallel"));
  }
  return class_histogram(thread, /*collects_first=*/!input.is_on("-all"));
}

Throws<std::string> write_heap_dump(Thread& thread, const CommandInput& input) {
  const int64_t level = input.number("-gz");
  if (input.has("-gz") && !is_gzip_level(level))
    return fmt::format("Compression level out of range (1-9): {}\n", level);
  return dump_heap_and_tell(thread, {.path = input.text("filename"),
                                     .collects_first = !input.is_on("-all"),
                                     .gzip_level = static_cast<int>(level),
                                     .overwrites = input.is_on("-overwrite")});
}

}  // namespace

// clang-format off
void add_heap_commands(CommandTable& table) {
  constexpr const char* kStopsAll = "High: all threads stop for a time that grows with the live objects.";
  const CommandParameter all = switch_option("-all", "Does not collect first.");
  table.push_back({"GC.class_histogram", histogram, "Counts the reachable objects of each class.", kStopsAll, kToMonitor,
                   {all, number_option("-parallel", "Has no effect: one thread counts.", "0")}});
  table.push_back({"GC.finalizer_info", finalizer_info, "Counts the objects that wait for their finalizers.", "Medium",
                   kToMonitor});
  table.push_back({"GC.heap_dump", write_heap_dump, "Writes the reachable objects to a file in the HPROF format.",
                   kStopsAll, kToMonitor,
                   {required_word("filename", "The file to make."), all,
                    number_option("-gz", "Compresses it with gzip: 1 is fastest, and 9 smallest."),
                    switch_option("-overwrite", "Replaces a file that exists.")},
                   /*is_for_attach_only=*/true});
  table.push_back({"GC.heap_info", heap_info, "Shows how full the generations and metaspace are.", "Low", kToMonitor});
  table.push_back({"GC.run", collect, "Collects the whole heap.", "Medium: grows with the live objects."});
  table.push_back({"GC.run_finalization", finalize, "Runs the finalizers that are due.", "Medium"});
  table.push_back({"Ijen.leaks", report_leaks, "Finds what holds closed loaders, as JSON for the tool ijen.", kStopsAll,
                   kToMonitor, {}, /*is_for_attach_only=*/true});
}
// clang-format on

}  // namespace ijen::service
