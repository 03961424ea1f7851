#include "ijen/doctor/shadows.h"

#include <fmt/core.h>

#include "classfile/descriptor.h"
#include "explain/spelling.h"
#include "ijen/doctor/likeness.h"
#include "ijen/doctor/types.h"

namespace ijen::doctor {
namespace {

// Says which members `file` declares that `other` does not, but for those that nobody else can use.
void hint_at_extra_members(const ClassFile& file, const ClassFile& other, const Place& place, Finding& finding) {
  constexpr size_t kMostNamed = 3;
  std::string list;
  size_t count = 0;
  auto consider = [&](const auto& member, auto find) {
    const Name name = file.utf8(member.name);
    const Name descriptor = file.utf8(member.descriptor);
    if ((member.flags & (acc::kPrivate | acc::kSynthetic)) != 0 || name == "<clinit>") return;
    if ((other.*find)(name, descriptor) >= 0 || ++count > kMostNamed) return;
    list += (list.empty() ? "" : "; ") + explain::member_text(name.text(), descriptor.text());
  };
  for (const MethodInfo& method : file.methods()) consider(method, &ClassFile::find_method);
  for (const FieldInfo& field : file.fields()) consider(field, &ClassFile::find_field);
  if (count > kMostNamed) list += fmt::format("; and {} more", count - kMostNamed);
  if (count > 0) finding.hints.push_back(fmt::format("only in {}: {}", place.title(), list));
}

void compare_copies(std::string_view name, const Place& winner, const Place& loser, Report& report) {
  const std::vector<uint8_t> used_bytes = winner.read_class(name);
  const std::vector<uint8_t> hidden_bytes = loser.read_class(name);
  if (used_bytes == hidden_bytes) return;
  const auto used = parse_class_file(used_bytes, {});
  const auto hidden = parse_class_file(hidden_bytes, {});
  const auto* used_file = std::get_if<OwnedClassFile>(&used);
  const auto* hidden_file = std::get_if<OwnedClassFile>(&hidden);
  if (hidden_file != nullptr && (*hidden_file)->name() != name) return;  // It is not a copy of that class.
  if (used_file != nullptr && hidden_file != nullptr && are_alike(**used_file, **hidden_file)) return;

  const std::string problem = fmt::format("the copy in {} hides the one in {}", winner.title(), loser.title());
  Finding& finding = report.add(Section::Shadowed, {"", with_dots(name), problem, loser.title()});
  if (used_file == nullptr || hidden_file == nullptr) return;
  hint_at_extra_members(**hidden_file, **used_file, loser, finding);
  hint_at_extra_members(**used_file, **hidden_file, winner, finding);
  if (finding.hints.empty())
    finding.hints.emplace_back("they offer the same members, but their code or declarations differ");
}

}  // namespace

void check_shadows(const Jdk& jdk, const ClassPath& path, Report& report) {
  for (const std::string_view name : path.class_names()) {
    const std::span<const Place* const> places = path.places_with(Name(name));
    if (const Jdk::Package* package = jdk.package_for(name)) {
      for (const Place* place : places) {
        const std::string problem = fmt::format("module {} hides the classes in {}", package->module, place->title());
        report.add(Section::HiddenByJdk, {"", with_dots(package_of(name)), problem, place->title()});
      }
    } else if (!name.ends_with("package-info")) {
      for (const Place* loser : places.subspan(1)) compare_copies(name, *places[0], *loser, report);
    }
  }
}

}  // namespace ijen::doctor
