// What the doctor has found, as text or JSON.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "explain/fields.h"

namespace ijen::doctor {

// Only the first two make a path unsound.
enum class Section : uint8_t { WillNotLink, Shadowed, Absent, Handled, JdkInternal, HiddenByJdk };

// Class names have dots.
struct Finding {
  std::string error;    // The simple name of what the VM would throw, if anything.
  std::string subject;  // A class, a member or a package.
  std::string problem;
  std::string place;                 // The jar or folder that has the users, or the shadowed copy.
  std::vector<std::string> users{};  // Classes and methods.
  std::vector<std::string> hints{};
  IJEN_FIELDS(IJEN_FIELD(error), IJEN_FIELD(subject), IJEN_FIELD(problem), IJEN_FIELD(place), IJEN_FIELD(users),
              IJEN_FIELD(hints))
};

class Report {
 public:
  Report(size_t place_count, size_t class_count) : place_count_(place_count), class_count_(class_count) {}

  // Findings that differ only in their users and hints become one. The result lasts until the next call.
  Finding& add(Section section, Finding finding);

  bool is_sound() const { return count(Section::WillNotLink) + count(Section::Shadowed) == 0; }
  std::string text() const;
  std::string json() const;

 private:
  static constexpr size_t kSectionCount = static_cast<size_t>(Section::HiddenByJdk) + 1;

  const std::vector<Finding>& findings(Section section) const { return sections_[static_cast<size_t>(section)]; }
  int64_t count(Section section) const { return std::ssize(findings(section)); }

  size_t place_count_;
  size_t class_count_;
  std::vector<Finding> sections_[kSectionCount];
  std::map<std::string, size_t> positions_;
};

}  // namespace ijen::doctor
