// `ijen memory`. The VM does the measuring.
#include <fmt/core.h>

#include "explain/spelling.h"
#include "ijen/input/bad_input.h"
#include "ijen/json_reader.h"
#include "ijen/report.h"

namespace ijen::tool {
namespace {

std::string figure_text(int64_t bytes) { return bytes == service::kNoFigure ? "-" : explain::bytes_text(bytes); }

void show_memory(const service::MemoryReport& report, const Request& /*request*/) {
  Table areas({"Area", ">Used", ">Total", ">Max", ">Resident"});
  for (const service::MemoryArea& area : report.areas) {
    const bool is_part = !area.part_of.empty();
    const std::string count = area.count == service::kNoFigure
                                  ? ""
                                  : fmt::format(" ({}{})", area.count, area.id == "metaspace" ? " classes" : "");
    areas.add({fmt::format("{}{}{}", is_part ? "  " : "", area.name, count), figure_text(area.used),
               figure_text(area.total), figure_text(area.max), is_part ? "" : figure_text(area.resident)});
  }
  areas.add({"The process", "", "", figure_text(report.budget), figure_text(report.resident)}, Style::Heading);
  areas.print();
  print_line();
  Table collectors({"Collector", ">Runs", ">Time"});
  for (const service::CollectorWork& work : report.collectors)
    collectors.add({work.name, std::to_string(work.count), time_text(work.nanos)});
  collectors.print();
}

}  // namespace

int run_memory(const Request& request) {
  service::MemoryReport report;
  if (!read_report(LiveVm(request.target).ask("Ijen.memory", "Measuring"), report))
    throw BadInput("the VM's answer is malformed");
  present(request, report, show_memory);
  return 0;
}

}  // namespace ijen::tool
