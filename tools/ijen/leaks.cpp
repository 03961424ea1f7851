// `ijen leaks`. The VM does the search.
#include <fmt/core.h>

#include "explain/spelling.h"
#include "ijen/input/bad_input.h"
#include "ijen/json_reader.h"
#include "ijen/report.h"

namespace ijen::tool {
namespace {

std::string_view advice_for(std::string_view hold) {
  using namespace service::held_by;
  if (hold == kStaticField) return "take the object out of that field or collection before the loader is closed.";
  if (hold == kThreadLocal)
    return "call remove() on that thread local in a finally block, since the thread outlives the task.";
  if (hold == kRunningThread) return "end that thread, or that call, before the loader is closed.";
  if (hold == kThreadField)
    return "end that thread before the loader is closed, or start it from code of a parent loader.";
  return "have the native code delete its global reference.";
}

void show_leak(const service::Leak& leak) {
  print_line(fmt::format("Loader {} was closed, and still has {} of {}", leak.loader.title,
                         explain::counted(leak.classes, "class", "classes"), explain::bytes_text(leak.bytes)),
             Style::Alarm);
  if (!leak.source.empty()) print_labelled("Source", leak.source);
  print_labelled("Held by", "a " + (leak.held_by == service::held_by::kOther ? "global reference" : leak.held_by));
  for (const service::PathStep& step : leak.path) {
    const bool is_root = &step == leak.path.data();
    print_labelled(is_root ? "Path" : "",
                   fmt::format("{}{}{} -> {}", is_root ? "" : "  ", step.link,
                               step.times > 1 ? fmt::format(" ({} times)", step.times) : "", step.object));
  }
  print_labelled("Try", advice_for(leak.held_by));
  print_line();
}

void show_leaks(const service::LeakReport& report, const Request& /*request*/) {
  for (const service::Leak& leak : report.leaks) show_leak(leak);
  print_line(
      fmt::format("{} among {} reachable objects.",
                  report.leaks.empty() ? "No leaked loader"
                                       : explain::counted(std::ssize(report.leaks), "leaked loader", "leaked loaders"),
                  report.objects),
      Style::Heading);
}

}  // namespace

int run_leaks(const Request& request) {
  service::LeakReport report;
  if (!read_report(LiveVm(request.target).ask("Ijen.leaks", "Searching the heap"), report))
    throw BadInput("the VM's answer is malformed");
  present(request, report, show_leaks);
  return 0;
}

}  // namespace ijen::tool
