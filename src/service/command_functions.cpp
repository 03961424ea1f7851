// The table's functions for DiagnosticCommandMBean.
#include "jdk/object_arrays.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "service/commands.h"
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
  return build_array(thread, KnownClass::String, all_commands().size(),
                     [&](size_t i) { return new_string(thread, all_commands()[i].name); });
}

Throws<const Command*> command_named(Thread& thread, Ref<> name) {
  if (!name) return raise(thread, JavaError::NullPointer, "Command name cannot be null.");
  if (const Command* command = find_command(to_utf8(name))) return command;
  return raise(thread, JavaError::IllegalArgument, "Unknown diagnostic command");
}

Throws<> describe_commands(Thread& thread, Handle<ObjectArray> names, CommandRecord* records) {
  if (!names) return raise(thread, JavaError::NullPointer);
  for (int32_t i = 0; i < names->length(); ++i) {
    const Command& command = *TRY(command_named(thread, names->at(i)));
    const int32_t parameter_count = command.has_parameter() ? 1 : 0;
    records[i] = {command.name, command.description, command.impact, command.permission, parameter_count, true};
  }
  return {};
}

Throws<> describe_parameters(Thread& thread, Handle<> name, ParameterRecord* records, int32_t capacity) {
  const Command& command = *TRY(command_named(thread, name));
  if (!command.has_parameter() || capacity < 1) return {};
  const CommandParameter& parameter = command.parameter;
  records[0] = parameter.is_switch()
                   ? ParameterRecord{parameter.name, parameter.description, "BOOLEAN", "false", false, true, false, -1}
                   : ParameterRecord{parameter.name, parameter.description, "STRING", nullptr, false, false, false, 0};
  return {};
}

Throws<Ref<>> execute(Thread& thread, Handle<> line) {
  if (!line) return raise(thread, JavaError::NullPointer, "Command line cannot be null.");
  const std::string output = TRY(run_command(thread, to_utf8(line)));
  return new_string(thread, output);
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
