#include "service/commands.h"

#include <algorithm>
#include <ctime>

#include "base/flags.h"
#include "base/settings.h"
#include "base/text.h"
#include "jdk/thread_dump.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/loading/load.h"
#include "runtime/strings.h"
#include "service/clock.h"
#include "service/pools.h"
#include "service/vm_options.h"

namespace ijen::service {
namespace {

constinit Upcall serialize_properties{"jdk/internal/vm/VMSupport", "serializePropertiesToByteArray", "()[B"};

std::string property_or(std::string_view key, std::string_view otherwise) {
  const std::string* value = settings.property(key);
  return value != nullptr ? *value : std::string(otherwise);
}

Throws<std::string> heap_info(Thread& /*thread*/, const CommandInput& /*input*/) {
  auto generation = [](const char* name, size_t committed, size_t used) {
    return fmt::format(" {:<20} total {}K, used {}K\n", name, committed / KiB, used / KiB);
  };
  auto space = [](const char* name, const Usage& usage) {
    return fmt::format("  {} space {}K, {:3}% used\n", name, usage.committed / KiB,
                       usage.used * 100 / std::max<size_t>(usage.committed, 1));
  };
  auto metadata = [](const char* name, const Usage& usage) {
    return fmt::format(" {:<15} used {}K, committed {}K\n", name, usage.used / KiB, usage.committed / KiB);
  };
  const Usage eden = usage_of(Pool::Eden), survivor = usage_of(Pool::Survivor), old = usage_of(Pool::Tenured);
  const std::string metaspace =
      metadata("Metaspace", usage_of(Pool::Metaspace)) + metadata(" class space", usage_of(Pool::ClassSpace));
  if (heap::algorithm() == heap::Algorithm::G1) {
    const size_t region = flags.G1HeapRegionSize;
    auto regions = [&](size_t bytes) { return (bytes + region - 1) / region; };
    const size_t survivors = regions(survivor.used), young = regions(eden.used) + survivors;
    return generation("garbage-first heap", heap_usage().committed, heap_usage().used) +
           fmt::format("  region size {}K, {} young ({}K), {} survivors ({}K)\n", region / KiB, young,
                       young * region / KiB, survivors, survivors * region / KiB) +
           metaspace;
  }
  constexpr const char* kNames[][2] = {{"def new generation", "tenured generation"},
                                       {"PSYoungGen", "ParOldGen"},
                                       {"par new generation", "concurrent mark-sweep generation"}};
  const auto& names = kNames[static_cast<int>(heap::algorithm())];
  return generation(names[0], eden.committed + survivor.committed, eden.used + survivor.used) + space("eden", eden) +
         space("from", survivor) + space("to  ", {0, 0, survivor.committed}) +
         generation(names[1], old.committed, old.used) + space(" the", old) + metaspace;
}

// DisableExplicitGC is meant for the program, not for its operator.
Throws<std::string> collect(Thread& thread, const CommandInput& /*input*/) {
  heap::collect(thread, CollectionCause::DiagnosticCommand);
  return std::string();
}

Throws<std::string> print_threads(Thread& thread, const CommandInput& input) {
  return dump_threads(thread, /*with_synchronizers=*/input.is_switched_on);
}

Throws<std::string> command_line(Thread& /*thread*/, const CommandInput& /*input*/) {
  std::string text = "VM Arguments:\n";
  if (!settings.vm_arguments.empty()) {
    text += "jvm_args: ";
    for (const std::string& argument : settings.vm_arguments) text += argument + " ";
    text += "\n";
  }
  return text + fmt::format("java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
                            property_or("sun.java.command", "<unknown>"), property_or("java.class.path", "<not set>"),
                            property_or("sun.java.launcher", "generic"));
}

Throws<std::string> print_flags(Thread& /*thread*/, const CommandInput& input) {
  return input.is_switched_on ? describe_all_options() : describe_changed_options();
}

Throws<std::string> system_properties(Thread& thread, const CommandInput& /*input*/) {
  const std::span<const uint8_t> bytes = TRY(serialize_properties(thread)).ref<ByteArray>()->elements();
  return std::string(bytes.begin(), bytes.end());
}

std::string date_text() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  tm parts{};
  localtime_r(&now.tv_sec, &parts);
  char day_and_time[32] = "", zone[8] = "";
  std::strftime(day_and_time, sizeof day_and_time, "%FT%T", &parts);
  std::strftime(zone, sizeof zone, "%z", &parts);
  return fmt::format("{}.{:03}{}", day_and_time, to_millis(now.tv_nsec), zone);
}

Throws<std::string> uptime(Thread& /*thread*/, const CommandInput& input) {
  const int64_t millis = to_millis(uptime_nanos());
  return fmt::format("{}{}.{:03} s\n", input.is_switched_on ? date_text() + ": " : "", millis / 1000, millis % 1000);
}

Throws<std::string> version(Thread& thread, const CommandInput& /*input*/) {
  // System.initPhase1 has initialized it.
  const Class* properties = TRY(load_class(thread, Loader::boot(), Name("java/lang/VersionProps")));
  const Field* field = properties->declared_field(Name("java_version"), Name("Ljava/lang/String;"));
  if (field == nullptr) return raise(thread, JavaError::NoSuchField, "java_version");
  return fmt::format("{} version {}\nJDK {}\n", kVmName, kVmVersion,
                     to_utf8(properties->mirror->get<Ref<>>(field->offset)));
}

std::string help_for(const Command& command) {
  std::string text = fmt::format("{}\n{}\n\nImpact: {}\n\n", command.name, command.description, command.impact);
  if (!command.has_parameter()) return text + fmt::format("Syntax: {}\n", command.name);
  const CommandParameter& parameter = command.parameter;
  return text + fmt::format("Syntax: {} [{}]\n\n\t{} : {}\n", command.name, parameter.name, parameter.name,
                            parameter.description);
}

Throws<std::string> help(Thread& /*thread*/, const CommandInput& input) {
  if (!input.word.empty()) {
    const Command* command = find_command(input.word);
    return command != nullptr ? help_for(*command)
                              : fmt::format("Help unavailable : '{}' : No such command\n", input.word);
  }
  std::string text = "The following commands are available:\n";
  for (const Command& command : all_commands()) text += fmt::format("{}\n", command.name);
  return text + "\nFor more information about a specific command use 'help <command>'.\n";
}

constexpr CommandPermission kMonitor = {"java.lang.management.ManagementPermission", "monitor"};
constexpr CommandPermission reading(const char* property) { return {"java.util.PropertyPermission", property, "read"}; }

// clang-format off
constexpr Command kCommands[] = {
    {"GC.heap_info", heap_info, "Shows how full the generations and metaspace are.", "Low", kMonitor},
    {"GC.run", collect, "Collects the whole heap.", "Medium: grows with the live objects."},
    {"Thread.print", print_threads, "Shows every thread's stack and locks, and any deadlocks.",
     "Medium: grows with the threads, and for -l with the live objects.", kMonitor,
     {"-l", "Lists the java.util.concurrent locks that each thread owns."}},
    {"VM.command_line", command_line, "Shows how the VM was started.", "Low", kMonitor},
    {"VM.flags", print_flags, "Shows the flags that are not at their defaults.", "Low", kMonitor,
     {"-all", "Shows every flag."}},
    {"VM.system_properties", system_properties, "Shows the system properties.", "Low", reading("*")},
    {"VM.uptime", uptime, "Shows how long the VM has run.", "Low", {}, {"-date", "Puts the date first."}},
    {"VM.version", version, "Shows the versions of the VM and the JDK.", "Low", reading("java.vm.version")},
    {"help", help, "Lists the commands, or explains one.", "Low", {}, {"command name", "The command to explain."}},
};
// clang-format on

Throws<> add_argument(Thread& thread, const Command& command, std::string_view argument, CommandInput& input) {
  if (command.has_parameter() && !command.parameter.is_switch() && input.word.empty()) {
    input.word = argument;
    return {};
  }
  const std::string_view key = take_until(argument, '=');
  if (!command.has_parameter() || key != command.parameter.name) {
    return raise(thread, JavaError::IllegalArgument, "Unknown argument '{}' in diagnostic command.", key);
  }
  if (!argument.empty() && argument != "true" && argument != "false") {
    return raise(thread, JavaError::IllegalArgument, "The value of '{}' must be true or false, not '{}'.", key,
                 argument);
  }
  input.is_switched_on = argument != "false";
  return {};
}

}  // namespace

std::span<const Command> all_commands() { return kCommands; }

const Command* find_command(std::string_view name) {
  for (const Command& command : kCommands) {
    if (command.name == name) return &command;
  }
  return nullptr;
}

Throws<std::string> run_command(Thread& thread, std::string_view line) {
  const std::vector<std::string_view> words = split(line, ' ');
  const Command* command = words.empty() ? nullptr : find_command(words[0]);
  if (command == nullptr) return raise(thread, JavaError::IllegalArgument, "Unknown diagnostic command");
  CommandInput input;
  for (const std::string_view argument : std::span(words).subspan(1)) {
    TRY(add_argument(thread, *command, argument, input));
  }
  return command->run(thread, input);
}

}  // namespace ijen::service
