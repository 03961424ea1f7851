// The commands about the VM as a whole: how it was started, its flags and its threads.
#include <ctime>

#include "base/flags.h"
#include "base/settings.h"
#include "library/names.h"
#include "loading/outcomes.h"
#include "runtime/calls.h"
#include "service/clock.h"
#include "service/commands.h"
#include "service/jdk_version.h"
#include "service/vm_options.h"

namespace ijen::service {
namespace {

std::string property_or(std::string_view key, std::string_view otherwise) {
  const std::string* value = settings.property(key);
  return value != nullptr ? *value : std::string(otherwise);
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
  return input.is_on("-all") ? describe_all_options() : describe_changed_options();
}

Throws<std::string> system_properties(Thread& thread, const CommandInput& /*input*/) {
  auto serialized = upcall(thread, KnownMethod::VMSupport_serializePropertiesToByteArray);
  // A manager may grant the command's permission and not the wider one that this needs. HotSpot too prints the refusal.
  if (!serialized.ok()) return describe_throwable(thread.take_exception()) + "\n";
  const std::span<const uint8_t> bytes = serialized.take().ref<ByteArray>()->elements();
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
  return fmt::format("{}{}.{:03} s\n", input.is_on("-date") ? date_text() + ": " : "", millis / 1000, millis % 1000);
}

Throws<std::string> version(Thread& /*thread*/, const CommandInput& /*input*/) {
  return fmt::format("{} version {}\nJDK {}\n", kVmName, settings.vm_version, jdk_version());
}

Throws<std::string> change_flag(Thread& thread, const CommandInput& input) {
  const std::optional<std::string> refusal =
      change_option_to_text(thread, input.text("flag name"), input.text("string value"), OptionOrigin::Management);
  return refusal ? *refusal + "\n" : "";
}

Throws<std::string> list_mappings(Thread& /*thread*/, const CommandInput& /*input*/) {
  return read_file("/proc/self/maps").value_or("Can not get library information: /proc is not mounted\n");
}

constexpr CommandPermission reading(const char* property) { return {known::kPropertyPermission, property, "read"}; }

}  // namespace

// clang-format off
void add_vm_commands(CommandTable& table) {
  table.push_back({"VM.command_line", command_line, "Shows how the VM was started.", "Low", kToMonitor});
  table.push_back({"VM.dynlibs", list_mappings, "Shows the process's mappings, and so its libraries.", "Low", kToMonitor});
  table.push_back({"VM.flags", print_flags, "Shows the flags that are not at their defaults.", "Low", kToMonitor,
                   {switch_option("-all", "Shows every flag.")}});
  table.push_back({"VM.set_flag", change_flag, "Changes a manageable flag.", "Low", kToControl,
                   {required_word("flag name", "The flag."), optional_word("string value", "Its new value.")}});
  table.push_back({"VM.system_properties", system_properties, "Shows the system properties.", "Low", reading("*")});
  table.push_back({"VM.uptime", uptime, "Shows how long the VM has run.", "Low", {},
                   {switch_option("-date", "Puts the date first.")}});
  table.push_back({"VM.version", version, "Shows the versions of the VM and the JDK.", "Low", reading("java.vm.version")});
}
// clang-format on

}  // namespace ijen::service
