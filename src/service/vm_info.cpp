#include "service/vm_info.h"

#include <sys/utsname.h>

#include "base/os.h"

namespace ijen::service {
namespace {

std::string describe_host() {
  utsname system{};
  uname(&system);
  return fmt::format("Host: {} {} {}\nFor this process: {} processors, {}M of memory\nLoad average: {}", system.sysname,
                     system.release, system.machine, processor_count(), physical_memory() / MiB,
                     read_file("/proc/loadavg").value_or("unknown\n"));
}

}  // namespace

Throws<std::string> describe_vm(Thread& thread, const CommandInput& /*input*/) {
  std::string text;
  auto add_heading = [&](std::string_view heading) {
    text += fmt::format("---------------  {}  ---------------\n\n", heading);
  };
  auto add_part = [&](std::string_view title, std::string_view contents) {
    text += fmt::format("{}:\n{}{}\n", title, contents, contents.ends_with('\n') ? "" : "\n");
  };
  auto add_command = [&](std::string_view title, std::string_view line) -> Throws<> {
    add_part(title, TRY(run_command(thread, line, Caller::Attach)));
    return {};
  };
  auto add_file = [&](const char* path) { add_part(path, read_file(path).value_or("It cannot be read.")); };

  add_heading("S U M M A R Y");
  TRY(add_command("Version", "VM.version"));
  TRY(add_command("Time and uptime", "VM.uptime -date"));
  text += TRY(run_command(thread, "VM.command_line", Caller::Attach)) + "\n" + describe_host() + "\n";
  add_heading("P R O C E S S");
  TRY(add_command("Heap", "GC.heap_info"));
  TRY(add_command("Code cache", "Compiler.codecache"));
  TRY(add_command("Resident memory", "VM.native_memory"));
  TRY(add_command("Flags", "VM.flags"));
  TRY(add_command("Logging", "VM.log list"));
  TRY(add_command("Dynamic libraries", "VM.dynlibs"));
  add_heading("S Y S T E M");
  for (const char* path : {"/proc/self/status", "/proc/self/limits", "/proc/self/cgroup", "/proc/meminfo"})
    add_file(path);
  return text + "END.\n";
}

}  // namespace ijen::service
