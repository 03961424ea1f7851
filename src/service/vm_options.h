// The -XX flags as a running program sees and changes them.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/flags.h"
#include "thread/thread.h"

namespace ijen::service {

// With the numbers that the JDK knows them by.
enum class OptionOrigin : int32_t {
  Default = 1,
  CommandLine = 2,
  Management = 3,
  Environment = 4,
  FlagsFile = 5,
  Ergonomic = 6,
  Attach = 7
};

struct VmOption {
  const char* name;
  FlagType type;
  std::variant<bool, int64_t, double, const char*> value;
  OptionOrigin origin = OptionOrigin::Default;
  bool is_manageable = false;
};

// Ijen's flags, and those of HotSpot's that have a true value on Ijen. A flag that only tunes HotSpot has none.
std::vector<VmOption> all_options();
std::optional<VmOption> find_option(std::string_view name);

// What -XX:+PrintFlagsFinal prints: all of them, as a table.
std::string describe_all_options();
// What -XX:+PrintCommandLineFlags prints: those that are not at their defaults, as arguments on one line.
std::string describe_changed_options();

// As it would be given to `java`.
std::string option_as_argument(const VmOption& option);

// Changes a manageable flag, or gives the reason why not. A bool is true, false, 1 or 0.
std::optional<std::string> change_option_to_text(Thread& thread, std::string_view name, const std::string& value,
                                                 OptionOrigin origin);

}  // namespace ijen::service
