// Diagnostic commands, with the names and the syntax of jcmd. Each turns a line of text into text, so they serve any
// way of reaching the VM.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "thread/thread.h"

namespace ijen::service {

// What a command may be given. All are optional.
struct CommandParameter {
  const char* name = nullptr;  // A switch, such as -l or -l=false, if it starts with a dash. Otherwise it is one word.
  const char* description = nullptr;

  bool is_switch() const { return name[0] == '-'; }
};

struct CommandInput {
  bool is_switched_on = false;
  std::string_view word;
};

// What a security manager asks of the caller.
struct CommandPermission {
  const char* class_name = nullptr;  // Null if it asks nothing.
  const char* name = nullptr;
  const char* action = nullptr;
};

struct Command {
  const char* name;
  Throws<std::string> (*run)(Thread& thread, const CommandInput& input);
  const char* description;
  const char* impact;
  CommandPermission permission = {};
  CommandParameter parameter = {};  // No command needs more than one.

  bool has_parameter() const { return parameter.name != nullptr; }
};

// Sorted by name.
std::span<const Command> all_commands();
const Command* find_command(std::string_view name);

// An unknown command or argument raises IllegalArgumentException.
Throws<std::string> run_command(Thread& thread, std::string_view line);

}  // namespace ijen::service
