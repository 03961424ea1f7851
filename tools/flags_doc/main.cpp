// Prints docs/flags.md from the tables of flags.
#include <fmt/core.h>

#include "base/flags.h"
#include "base/hotspot_flags.h"

namespace ijen {
namespace {

constexpr std::string_view kIntroduction = R"(# Flags

<!-- Written by `./dev docs` from src/base/flags.def and src/base/hotspot_flags.def. -->

Set a flag with `-XX:+Name`, `-XX:-Name` or `-XX:Name=value`. A number may end in `k`, `m`, `g` or `t`.
`-XX:+UnlockDiagnosticVMOptions` and `-XX:+UnlockExperimentalVMOptions` are accepted and never needed.

## Flags that Ijen acts on

| Flag | Type | Default | Range | Meaning |
| --- | --- | --- | --- | --- |
)";

constexpr std::string_view kHotSpotIntroduction = R"(
`MaxRAMFraction`, `MinRAMFraction` and `InitialRAMFraction` set the percentages of the same names, on JDK 17 and 21.

## Flags by version

A flag that HotSpot has only in some versions is accepted on those JDKs, and is an error on the others, as it is there.
One that this JDK's HotSpot calls obsolete, such as `ZGenerational` on 25, draws the same warning and is ignored. Ijen does
not warn of flags that are merely deprecated.

| Option | From JDK | What Ijen does |
| --- | --- | --- |
| `--finalization=disabled` | 21 | It runs no finalizer. |
| `-XX:+EnableDynamicAgentLoading` | 21 | It leaves out the warning about an agent that is loaded late. |
| `-XX:+AutoCreateSharedArchive` | 21 | It ignores it, since [the run cache](cache.md) needs no flag. |
| `--illegal-native-access`, `--sun-misc-unsafe-memory-access` | 25 | It passes them on to the class library. |
| `-XX:+UseCompactObjectHeaders` | 25 | It ignores it, since its headers always have 8 bytes. |
| `-XX:AOTCache`, `-XX:AOTMode=on` | 25 | It ignores them, and never reads the file. |
| `-XX:AOTCacheOutput`, `-XX:AOTMode=record` | 25 | It runs the program. It leaves a line of text in each file that HotSpot would write, unless that file exists. |
| `-XX:AOTMode=create` | 25 | It leaves such a file, and exits without running a program. |

## Flags that draw a warning

These ask for a feature of HotSpot that Ijen lacks. Ijen names the flag on stderr and goes on without it.

)";

std::string range_text(FlagRange range) {
  if (range.max < INT64_MAX) return fmt::format("{} to {}", range.min, range.max);
  return range.min == 0 ? "" : fmt::format("from {}", range.min);
}

std::string versions_text(const HotSpotFlag& flag) {
  std::string text;
  if (flag.since != HotSpotFlag().since) text += fmt::format(", from JDK {}", flag.since);
  if (flag.until != HotSpotFlag().until) text += fmt::format(", up to JDK {}", flag.until);
  return text;
}

void print_manual() {
  fmt::print("{}", kIntroduction);
  for (const FlagInfo& flag : flag_table()) {
    fmt::print("| `{}` | {} | {} | {} | {} |\n", flag.name, flag_type_name(flag.type), flag_value_text(Flags(), flag),
               range_text(flag.range), flag.help);
  }
  fmt::print("{}", kHotSpotIntroduction);
  int tuning_flags = 0;
  for (const HotSpotFlag& flag : hotspot_flag_table()) {
    if (flag.support == FlagSupport::Tuning) {
      ++tuning_flags;
    } else if (flag.type == FlagType::Bool) {
      fmt::print("- `-XX:{}{}`{}\n", flag.support == FlagSupport::LacksOn ? '+' : '-', flag.name, versions_text(flag));
    } else {
      fmt::print("- `-XX:{}=...`{}\n", flag.name, versions_text(flag));
    }
  }
  fmt::print(
      "\n## Flags that are accepted\n\nThe other {} flags only tune the insides of HotSpot, or of the CMS and "
      "Parallel\n"
      "collectors of JDK 8. Ijen checks their form and ignores them.\n",
      tuning_flags);
}

}  // namespace
}  // namespace ijen

int main() { ijen::print_manual(); }
