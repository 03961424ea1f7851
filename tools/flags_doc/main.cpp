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
`MaxRAMFraction`, `MinRAMFraction` and `InitialRAMFraction` set the percentages of the same names.

## Flags that draw a warning

These ask for a feature of HotSpot that Ijen lacks. Ijen names the flag on stderr and goes on without it.

)";

std::string range_text(FlagRange range) {
  if (range.max < INT64_MAX) return fmt::format("{} to {}", range.min, range.max);
  return range.min == 0 ? "" : fmt::format("from {}", range.min);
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
      fmt::print("- `-XX:{}{}`\n", flag.support == FlagSupport::LacksOn ? '+' : '-', flag.name);
    } else {
      fmt::print("- `-XX:{}=...`\n", flag.name);
    }
  }
  fmt::print(
      "\n## Flags that are accepted\n\nThe other {} flags only tune the insides of HotSpot 17, or of the CMS and "
      "Parallel\n"
      "collectors of JDK 8. Ijen checks their form and ignores them.\n",
      tuning_flags);
}

}  // namespace
}  // namespace ijen

int main() { ijen::print_manual(); }
