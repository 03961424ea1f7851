// The table's functions for DiagnosticCommandMBean.
#include "explain/spelling.h"
#include "jdk/object_arrays.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "service/commands.h"
#include "service/standard_utf8.h"
#include "service/table.h"

namespace ijen::service {
namespace {

// These two have the layouts that libmanagement_ext expects.
struct CommandRecord {
  const char* name;
  const char* description;
  const char* impact;
  CommandPermission permission;
  int32_t parameter_count;
  bool is_enabled;
};

struct ParameterRecord {
  const char* name;
  const char* description;
  const char* type;
  const char* default_value;
  bool is_mandatory;
  bool is_option;
  bool may_repeat;
  int32_t position;  // -1 for an option.
};

Throws<Ref<>> command_names(Thread& thread) {
  const std::vector<const Command*> commands = commands_for(Caller::Bean);
  return build_array(thread, KnownClass::String, commands.size(),
                     [&](size_t i) { return new_string(thread, commands[i]->name); });
}

Throws<const Command*> command_named(Thread& thread, Ref<> name) {
  if (!name) return raise(thread, JavaError::NullPointer, "Command name cannot be null.");
  if (const Command* command = find_command(to_utf8(name), Caller::Bean)) return command;
  return raise(thread, JavaError::IllegalArgument, "Unknown diagnostic command");
}

Throws<> describe_commands(Thread& thread, Handle<ObjectArray> names, CommandRecord* records) {
  if (!names) return raise(thread, JavaError::NullPointer);
  for (int32_t i = 0; i < names->length(); ++i) {
    const Command& command = *TRY(command_named(thread, names->at(i)));
    const auto parameter_count = static_cast<int32_t>(command.parameters.size());
    records[i] = {command.name, command.description, command.impact, command.permission, parameter_count, true};
  }
  return {};
}

Throws<> describe_parameters(Thread& thread, Handle<> name, ParameterRecord* records, int32_t capacity) {
  const Command& command = *TRY(command_named(thread, name));
  int32_t count = 0, words = 0;
  for (const CommandParameter& parameter : command.parameters) {
    if (count == capacity) break;
    records[count++] = {.name = parameter.name,
                        .description = parameter.description,
                        .type = parameter.type_name(),
                        .default_value = parameter.default_value,
                        .is_mandatory = parameter.form == CommandParameter::Form::RequiredWord,
                        .is_option = parameter.is_option(),
                        .may_repeat = false,
                        .position = parameter.is_option() ? -1 : words++};
  }
  return {};
}

Throws<Ref<>> execute(Thread& thread, Handle<> line) {
  if (!line) return raise(thread, JavaError::NullPointer, "Command line cannot be null.");
  const std::string command = TRY(to_standard_utf8(thread, line));
  const std::string output = TRY(run_command(thread, command, Caller::Bean));
  // It has names in modified UTF-8, and paths in standard UTF-8.
  return from_standard_utf8(thread, explain::as_plain_utf8(output));
}

// The only notification would say that the set of commands has changed, which it never does.
void enable_notifications(Thread& /*thread*/, bool /*enabled*/) {}

}  // namespace

void add_command_functions(ManagementTable& table) {
  table.set<command_names>(Entry::GetDiagnosticCommands);
  table.set<describe_commands>(Entry::GetDiagnosticCommandInfo);
  table.set<describe_parameters>(Entry::GetDiagnosticCommandArgumentsInfo);
  table.set<execute>(Entry::ExecuteDiagnosticCommand);
  table.set<enable_notifications>(Entry::SetDiagnosticFrameworkNotificationEnabled);
}

}  // namespace ijen::service
