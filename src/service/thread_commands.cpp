// The diagnostic commands about threads. Only Thread.print is the VM's own; the JDK knows where the virtual threads
// are.
#include "base/os.h"
#include "jdk/libraries.h"
#include "jdk/thread_dump.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "service/commands.h"

namespace ijen::service {
namespace {

Throws<std::string> print_threads(Thread& thread, const CommandInput& input) {
  return dump_threads(thread, {.synchronizers = input.is_on("-l"), .totals = input.is_on("-e")});
}

// For a method that gives a byte[].
Throws<std::string> text_from(Thread& thread, KnownMethod method, Arguments arguments = {}) {
  const std::span<const uint8_t> bytes = TRY(upcall(thread, method, arguments)).ref<ByteArray>()->elements();
  return std::string(bytes.begin(), bytes.end());
}

Throws<std::string> dump_threads_to_file(Thread& thread, const CommandInput& input) {
  const std::string format = input.text("-format");
  if (format != "plain" && format != "json")
    return raise(thread, JavaError::IllegalArgument, "The format must be plain or json, not {}", format);
  HandleScope scope(thread);
  const Handle<> path = scope.root(TRY(new_platform_string(thread, with_process_id(input.text("filepath")))));
  const KnownMethod method =
      format == "json" ? KnownMethod::ThreadDumper_dumpThreadsToJson : KnownMethod::ThreadDumper_dumpThreads;
  return text_from(thread, method, {path, input.is_on("-overwrite")});
}

Throws<std::string> print_scheduler(Thread& thread, const CommandInput& /*input*/) {
  return text_from(thread, KnownMethod::VThreadCommands_printScheduler);
}

Throws<std::string> print_pollers(Thread& thread, const CommandInput& /*input*/) {
  return text_from(thread, KnownMethod::VThreadCommands_printPollers);
}

}  // namespace

// clang-format off
void add_thread_commands(CommandTable& table) {
  table.push_back({"Thread.print", print_threads, "Shows every platform thread's stack and locks, and any deadlocks.",
                   "Medium: grows with the threads, and for -l with the live objects.", kToMonitor,
                   {switch_option("-l", "Lists the java.util.concurrent locks that each thread owns."),
                    switch_option("-e", "Adds the bytes that each has allocated and the classes that it has defined.")}});
  if (!known::has(KnownClass::ThreadDumper)) return;
  table.push_back({"Thread.dump_to_file", dump_threads_to_file, "Writes the stacks of all threads, also the virtual ones, to a file.",
                   "Medium: grows with the threads.", kToMonitor,
                   {required_word("filepath", "The file; %p stands for the process id."),
                    switch_option("-overwrite", "Replaces the file if it is there."),
                    text_option("-format", "Either plain or json.", "plain")},
                   /*is_for_attach_only=*/true});
  if (!known::has(KnownClass::VThreadCommands)) return;
  table.push_back({"Thread.vthread_scheduler", print_scheduler, "Shows the scheduler of virtual threads.", "Low", kToMonitor});
  table.push_back({"Thread.vthread_pollers", print_pollers, "Shows the pollers that virtual threads wait on for I/O.", "Low", kToMonitor});
}
// clang-format on

}  // namespace ijen::service
