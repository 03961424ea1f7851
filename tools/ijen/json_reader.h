// From JSON to records. Fields that are missing keep their values, and unknown ones are skipped.
#pragma once

#include "ijen/journal.h"
#include "service/tool_reports.h"

namespace ijen::tool {

// Each is false if the text is malformed, or a field has the wrong type.
bool read_record(std::string_view line, Journal& journal);
bool read_report(std::string_view text, service::LeakReport& report);
bool read_report(std::string_view text, service::MemoryReport& report);
bool read_report(std::string_view text, service::ProfileReport& report);

}  // namespace ijen::tool
