// Prints the lines that src/library/known_code.def lacks for some JDKs, or with --all every line that they need.
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "loading/boot_files.h"
#include "loading/replaced_methods.h"

namespace ijen {
namespace {

struct Release {
  std::string name;
  int version;
  std::unique_ptr<ModuleImage> modules;
};

void print_lines(const ReplacedMethods& row, std::span<const Release> releases, bool prints_known) {
  std::map<uint64_t, std::string> releases_by_digest;
  for (const Release& release : releases) {
    if (!row.versions.contain(release.version)) continue;
    known::jdk_version = release.version;
    const std::optional<uint64_t> digest = row.digest_in(*release.modules);
    if (!digest) {
      fmt::print("// {} has no {}\n", release.name, known::name_of(row.holder));
    } else if (prints_known || !is_known_code(*digest)) {
      releases_by_digest[*digest] += " " + release.name;
    }
  }
  for (const auto& [digest, names] : releases_by_digest)
    fmt::print("CODE({:#018x}, \"{}\")  // {}\n", digest, names.substr(1), known::name_of(row.holder));
}

int run(std::span<char*> arguments) {
  const bool prints_known = !arguments.empty() && std::string_view(arguments[0]) == "--all";
  std::vector<Release> releases;
  for (const std::string argument : arguments.subspan(prints_known ? 1 : 0)) {
    const size_t equals = argument.find('=');
    const std::string name = argument.substr(0, equals);
    int version = 0;
    std::from_chars(name.data(), name.data() + name.size(), version);
    releases.push_back({name, version, ModuleImage::open(argument.substr(equals + 1) + "/lib/modules")});
  }
  auto is_usable = [](const Release& release) { return known::is_supported_jdk(release.version) && release.modules; };
  if (releases.empty() || !std::ranges::all_of(releases, is_usable)) {
    fmt::print(stderr,
               "Usage: method_digests [--all] RELEASE=JAVA_HOME...\n"
               "A release is one of JDK {}, such as 21.0.2. Each home needs a lib/modules.\n",
               known::kSupportedJdksInWords);
    return 2;
  }
  for (const ReplacedMethods& row : replaced_methods_of_all_versions()) print_lines(row, releases, prints_known);
  return 0;
}

}  // namespace
}  // namespace ijen

int main(int count, char** arguments) { return ijen::run({arguments + 1, arguments + count}); }
