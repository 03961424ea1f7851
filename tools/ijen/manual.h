// The manual page and the shells' completions, made from the command line's own definition.
#pragma once

#include <string>
#include <vector>

namespace ijen::tool {

// The names of values that completion knows. Any other is taken for a path.
inline constexpr const char* kTargetValue = "TARGET";
inline constexpr const char* kPidValue = "PID";

struct ParameterHelp {
  std::vector<std::string> flags;  // None if it is given by its position.
  std::string value;               // Empty for a switch.
  std::string description;
};

struct CommandHelp {
  std::string name;  // Such as "cache list".
  std::string summary;
  std::vector<ParameterHelp> parameters;
  std::string footer;
};

// For man.
std::string manual_page(const std::vector<CommandHelp>& commands);
// For bash, zsh or fish.
std::string completion_script(const std::string& shell);
// What may follow those words, one a line. "<files>" stands for the paths that the shell finds.
std::string completions(const std::vector<CommandHelp>& commands, const std::vector<std::string>& words,
                        bool is_option);

}  // namespace ijen::tool
