// The table of commands, the parser of their lines, and `help`.
#include "service/commands.h"

#include <strings.h>

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "runtime/exceptions.h"

namespace ijen::service {
namespace {

using Type = CommandParameter::Type;
using Form = CommandParameter::Form;

// HotSpot's other commands, so that asking for one is not taken for a slip of the pen.
constexpr std::string_view kCommandsNotBuilt =
    "Compiler.CodeHeap_Analytics Compiler.codelist Compiler.directives_add Compiler.directives_clear "
    "Compiler.directives_print Compiler.directives_remove Compiler.queue VM.cds "
    "VM.events VM.print_touched_methods VM.stringtable VM.symboltable VM.systemdictionary";

std::optional<int64_t> whole_number(std::string_view text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::string help_line(const CommandParameter& parameter) {
  return fmt::format("\t{} : {} {} ({}, {})\n", parameter.name,
                     parameter.form == Form::RequiredWord ? "" : "[optional]", parameter.description,
                     parameter.type_name(),
                     parameter.default_value != nullptr ? parameter.default_value : "no default value");
}

std::string help_for(const Command& command) {
  std::string text = fmt::format("{}\n{}\n\nImpact: {}\n\n", command.name, command.description, command.impact);
  if (const CommandPermission& needed = command.permission; needed.class_name != nullptr) {
    text += fmt::format("Permission: {}({}{})\n\n", needed.class_name, needed.name,
                        needed.action != nullptr ? fmt::format(", {}", needed.action) : "");
  }
  if (command.parameters.empty()) return text + fmt::format("Syntax: {}\n", command.name);
  std::string syntax, words, options;
  for (const CommandParameter& parameter : command.parameters) {
    (parameter.is_option() ? options : words) += help_line(parameter);
    if (parameter.form == Form::RequiredWord) syntax += fmt::format(" <{}>", parameter.name);
    if (parameter.form == Form::OptionalWord) syntax += fmt::format(" [<{}>]", parameter.name);
  }
  text += fmt::format("Syntax : {} {}{}\n", command.name, options.empty() ? "" : "[options]", syntax);
  if (!words.empty()) text += "\nArguments:\n" + words;
  if (options.empty()) return text;
  return text + "\nOptions: (options must be specified using the <key> or <key>=<value> syntax)\n" + options;
}

Throws<std::string> help(Thread& thread, const CommandInput& input) {
  if (const std::string name = input.text("command name"); !name.empty()) {
    const Command* command = find_command(name, Caller::Attach);
    if (command != nullptr && command->explain != nullptr)
      return fmt::format("{}\n{}\n\nImpact: {}\n\n{}", name, command->description, command->impact,
                         TRY(command->explain(thread)));
    return command != nullptr ? help_for(*command) : fmt::format("Help unavailable : '{}' : No such command\n", name);
  }
  const bool explains = input.is_on("-all");
  std::string text = explains ? "" : "The following commands are available:\n";
  for (const Command* command : commands_for(Caller::Attach)) {
    text += explains ? fmt::format("{}\n\t{}\n\n", command->name, command->description)
                     : fmt::format("{}\n", command->name);
  }
  return explains ? text : text + "\nFor more information about a specific command use 'help <command>'.\n";
}

const CommandTable* make_command_table() {
  auto* table = new CommandTable;
  table->push_back(
      {"help",
       help,
       "Lists the commands, or explains one.",
       "Low",
       CommandPermission(),
       {switch_option("-all", "Says what each one does."), optional_word("command name", "The command to explain.")}});
  for (const auto add : {add_vm_commands, add_thread_commands, add_heap_commands, add_class_commands,
                         add_memory_commands, add_agent_commands}) {
    add(*table);
  }
  if (add_later_commands != nullptr) add_later_commands(*table);
  return table;
}

// Blanks separate words. Quotes of either kind keep blanks in, at the start of a word or of its value.
Throws<std::vector<std::string>> words_of(Thread& thread, std::string_view line) {
  std::vector<std::string> words;
  char quote = 0;
  bool is_in_word = false;
  bool line_has_ended = false;
  for (const char c : line) {
    line_has_ended |= quote == 0 && c == '\n' && !words.empty();
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r')) {
      is_in_word = false;
      continue;
    }
    // A caller that is allowed one command must not pass another among its arguments.
    if (line_has_ended) return raise(thread, JavaError::IllegalArgument, "Only one command may be given at a time");
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    std::string& word = words.back();
    if (quote != 0 && c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'') && (word.empty() || word.back() == '=')) {
      quote = c;
    } else {
      word += c;
    }
  }
  if (quote != 0) return raise(thread, JavaError::IllegalArgument, "Format error in diagnostic command arguments");
  return words;
}

// All that follows the command's name.
std::string_view arguments_in(std::string_view line) {
  constexpr std::string_view kBlanks = " \t\n\r";
  const size_t start = line.find_first_not_of(kBlanks, line.find_first_of(kBlanks, line.find_first_not_of(kBlanks)));
  return start != std::string_view::npos ? line.substr(start, line.find_last_not_of(kBlanks) + 1 - start) : "";
}

Throws<> give(Thread& thread, CommandInput::Argument& argument, std::string value) {
  const CommandParameter& parameter = *argument.parameter;
  if (argument.given) return raise(thread, JavaError::IllegalArgument, "Duplicates in diagnostic command arguments");
  if (parameter.type == Type::Switch) {
    const bool is_on = value.empty() || strcasecmp(value.c_str(), "true") == 0;
    if (!is_on && strcasecmp(value.c_str(), "false") != 0) {
      return raise(thread, JavaError::IllegalArgument,
                   "Boolean parsing error in command argument '{}'. Could not parse: {}.", parameter.name, value);
    }
    value = is_on ? "true" : "false";
  } else if (parameter.type == Type::Number && !whole_number(value)) {
    return raise(thread, JavaError::IllegalArgument,
                 "Integer parsing error in command argument '{}'. Could not parse: {}.", parameter.name, value);
  }
  argument.given = std::move(value);
  return {};
}

Throws<> add_argument(Thread& thread, const std::string& word, CommandInput& input) {
  std::string_view value = word;
  const std::string_view key = take_until(value, '=');
  bool has_options = false;
  for (CommandInput::Argument& argument : input.arguments) {
    const CommandParameter& parameter = *argument.parameter;
    has_options |= parameter.is_option();
    if (key == parameter.name && (parameter.is_option() || key != word)) {
      return give(thread, argument, std::string(value));
    }
  }
  // A misspelt option must not become the name of a file.
  if (!has_options || !word.starts_with('-')) {
    for (CommandInput::Argument& argument : input.arguments) {
      if (!argument.parameter->is_option() && !argument.given) return give(thread, argument, word);
    }
  }
  return raise(thread, JavaError::IllegalArgument, "Unknown argument '{}' in diagnostic command.", key);
}

Thrown refuse_command(Thread& thread, std::string_view name) {
  if (std::ranges::count(split(kCommandsNotBuilt, ' '), name) != 0) {
    return raise(thread, JavaError::UnsupportedOperation, "Ijen lacks the diagnostic command {}", name);
  }
  return raise(thread, JavaError::IllegalArgument, "Unknown diagnostic command");
}

}  // namespace

const char* CommandParameter::type_name() const {
  if (type == Type::Switch) return "BOOLEAN";
  return type == Type::Number ? "INT" : "STRING";
}

CommandParameter switch_option(const char* name, const char* description, bool is_on) {
  return {name, description, Type::Switch, Form::Option, is_on ? "true" : "false"};
}
CommandParameter number_option(const char* name, const char* description, const char* default_value) {
  return {name, description, Type::Number, Form::Option, default_value};
}
CommandParameter text_option(const char* name, const char* description, const char* default_value) {
  return {name, description, Type::Text, Form::Option, default_value};
}
CommandParameter optional_word(const char* name, const char* description) {
  return {name, description, Type::Text, Form::OptionalWord, nullptr};
}
CommandParameter required_word(const char* name, const char* description) {
  return {name, description, Type::Text, Form::RequiredWord, nullptr};
}

const CommandInput::Argument& CommandInput::find(std::string_view name) const {
  for (const Argument& argument : arguments) {
    if (argument.parameter->name == name) return argument;
  }
  fatal("a command asks for {}, which is none of its parameters", name);
}

int64_t CommandInput::number(std::string_view name) const { return whole_number(text(name)).value_or(0); }

std::string CommandInput::text(std::string_view name) const {
  const Argument& argument = find(name);
  const char* otherwise = argument.parameter->default_value;
  return argument.given.value_or(otherwise != nullptr ? otherwise : "");
}

std::vector<const Command*> commands_for(Caller caller) {
  static const CommandTable* const table = make_command_table();
  std::vector<const Command*> commands;
  for (const Command& command : *table) {
    if (caller == Caller::Attach || !command.is_for_attach_only) commands.push_back(&command);
  }
  std::ranges::sort(commands, {}, [](const Command* command) { return std::string_view(command->name); });
  return commands;
}

const Command* find_command(std::string_view name, Caller caller) {
  for (const Command* command : commands_for(caller)) {
    if (command->name == name) return command;
  }
  return nullptr;
}

Throws<std::string> run_command(Thread& thread, std::string_view line, Caller caller) {
  const std::vector<std::string> words = TRY(words_of(thread, line));
  const std::string name = words.empty() ? "" : words[0];
  const Command* command = find_command(name, caller);
  if (command == nullptr) return refuse_command(thread, name);
  const HandleScope scope(thread);
  if (command->run_unparsed != nullptr) return command->run_unparsed(thread, arguments_in(line));
  CommandInput input;
  for (const CommandParameter& parameter : command->parameters) input.arguments.push_back({&parameter, std::nullopt});
  for (const std::string& word : std::span(words).subspan(1)) TRY(add_argument(thread, word, input));
  for (const auto& [parameter, given] : input.arguments) {
    if (parameter->form == Form::RequiredWord && !given) {
      return raise(thread, JavaError::IllegalArgument, "The argument '{}' is mandatory.", parameter->name);
    }
  }
  return command->run(thread, input);
}

}  // namespace ijen::service
