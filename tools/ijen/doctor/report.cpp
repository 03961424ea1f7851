#include "ijen/doctor/report.h"

#include <fmt/core.h>

#include <algorithm>

#include "explain/json_lines.h"
#include "explain/spelling.h"

namespace ijen::doctor {
namespace {

using explain::counted;

struct SectionName {
  Section section;
  const char* key;
  const char* heading;
};

// What fails the check comes last, where a terminal leaves it in view.
constexpr SectionName kSectionNames[] = {
    {Section::Absent, "absent", "Absent, and taken to be optional"},
    {Section::HiddenByJdk, "hidden_by_jdk", "Never loaded, since the JDK has the package"},
    {Section::JdkInternal, "jdk_internal", "Internal to the JDK"},
    {Section::Handled, "handled", "Will not link, but the code catches that"},
    {Section::Shadowed, "shadowed", "Shadowed classes that differ"},
    {Section::WillNotLink, "will_not_link", "Will not link"},
};

void add_line(std::string& out, size_t indent, std::string_view line) {
  out.append(indent, ' ').append(explain::printable(line)) += '\n';
}

std::string first_of(const std::vector<std::string>& users) {
  return users.size() == 1 ? users[0] : fmt::format("{} and {} more", users[0], users.size() - 1);
}

void add_in_full(std::string& out, const Finding& finding) {
  add_line(out, 2, finding.error.empty() ? finding.subject : finding.error + ": " + finding.subject);
  add_line(out, 4, finding.problem);
  if (!finding.users.empty()) add_line(out, 4, fmt::format("used in {} by {}", finding.place, first_of(finding.users)));
  for (const std::string& hint : finding.hints) add_line(out, 4, hint);
}

// A library has many packages, so those below one that is listed already are left out.
void add_absent(std::string& out, const std::vector<Finding>& findings) {
  std::map<std::string_view, std::map<std::string, const Finding*>> by_place;
  for (const Finding& finding : findings) by_place[finding.place][finding.subject + '.'] = &finding;
  for (const auto& [place, packages] : by_place) {
    add_line(out, 2, fmt::format("for {}", place));
    std::string_view listed;
    for (const auto& [prefix, finding] : packages) {
      if (!listed.empty() && prefix.starts_with(listed)) continue;
      listed = prefix;
      add_line(out, 4, fmt::format("{}, used by {}", finding->subject, first_of(finding->users)));
    }
  }
}

}  // namespace

Finding& Report::add(Section section, Finding finding) {
  std::vector<Finding>& all = sections_[static_cast<size_t>(section)];
  const std::string key =
      fmt::format("{}\n{}\n{}\n{}", static_cast<int>(section), finding.subject, finding.problem, finding.place);
  const auto [position, is_new] = positions_.try_emplace(key, all.size());
  if (is_new) return all.emplace_back(std::move(finding));
  Finding& known = all[position->second];
  for (std::string& user : finding.users) {
    if (std::ranges::find(known.users, user) == known.users.end()) known.users.push_back(std::move(user));
  }
  return known;
}

std::string Report::text() const {
  std::string out;
  for (const auto& [section, key, heading] : kSectionNames) {
    if (count(section) == 0) continue;
    out.append(heading) += ":\n";
    if (section == Section::Absent) {
      add_absent(out, findings(section));
    } else {
      for (const Finding& finding : findings(section)) add_in_full(out, finding);
    }
    out += '\n';
  }
  const std::string verdict =
      is_sound() ? "the class path is sound"
                 : fmt::format("{}, {}", counted(count(Section::WillNotLink), "failure to link", "failures to link"),
                               counted(count(Section::Shadowed), "shadowed class that differs",
                                       "shadowed classes that differ"));
  return out + fmt::format("Checked {} in {}: {}.\n", counted(static_cast<int64_t>(class_count_), "class", "classes"),
                           counted(static_cast<int64_t>(place_count_), "jar or folder", "jars and folders"), verdict);
}

std::string Report::json() const {
  std::string out = fmt::format(R"({{"sound":{},"places":{},"classes":{})", is_sound(), place_count_, class_count_);
  for (const auto& [section, key, heading] : kSectionNames) {
    out += fmt::format(R"(,"{}":)", key);
    explain::append_json(out, findings(section));
  }
  return out + "}\n";
}

}  // namespace ijen::doctor
