// Each command makes a report: a record that it shows to people, or gives as JSON to scripts and to the page.
#pragma once

#include "explain/fields.h"
#include "explain/json_lines.h"
#include "ijen/commands.h"
#include "ijen/terminal.h"

namespace ijen::tool {

template <class Report>
std::string json_of(const Report& report) {
  std::string json;
  explain::append_json(json, report);
  return json + "\n";
}

template <class Report>
void present(const Request& request, const Report& report, void (*show)(const Report&, const Request&)) {
  if (request.json) {
    print_raw(json_of(report));
  } else {
    show(report, request);
  }
}

}  // namespace ijen::tool
