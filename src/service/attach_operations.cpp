#include "service/attach_operations.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/os.h"
#include "jdk/thread_dump.h"
#include "runtime/calls.h"
#include "runtime/strings.h"
#include "service/commands.h"
#include "service/heap_dump.h"
#include "service/heap_reports.h"
#include "service/late_agents.h"
#include "service/tools.h"
#include "service/vm_options.h"

namespace ijen::service {
namespace {

AttachReply done(std::string text = {}) { return {AttachReply::kDone, std::move(text)}; }
AttachReply failed(const std::string& reason) { return {AttachReply::kFailed, reason + "\n"}; }

bool chooses_objects(const std::string& word) { return word.empty() || word == "-live" || word == "-all"; }

AttachReply inspect_heap(Thread& thread, const std::string& which, const std::string& path,
                         const std::string& threads) {
  if (!chooses_objects(which)) return failed("Invalid argument to inspectheap operation: " + which);
  if (!threads.empty() && !parse_size(threads))
    return failed(fmt::format("Invalid parallel thread number: [{}]", threads));
  std::string histogram = class_histogram(thread, which != "-all");
  if (path.empty()) return done(std::move(histogram));
  const Stopped stopped(thread);
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  const bool is_written = file >= 0 && write_fully(file, histogram);
  const std::string reason = strerrordesc_np(errno);
  if (file >= 0) close(file);
  if (!is_written) return failed(fmt::format("Failed to write {}: {}", path, reason));
  return done(fmt::format("Heap inspection file created: {}\n", path));
}

AttachReply dump_heap_for_jmap(Thread& thread, const std::string& path, const std::string& which,
                               const std::string& level) {
  if (path.empty()) return failed("No dump file specified");
  if (!chooses_objects(which)) return failed("Invalid argument to dumpheap operation: " + which);
  const auto number = static_cast<int64_t>(parse_size(level).value_or(0));
  if (!level.empty() && !is_gzip_level(number)) return failed("Compression level out of range (1-9): " + level);
  return done(dump_heap_and_tell(
      thread, {.path = path, .collects_first = which != "-all", .gzip_level = static_cast<int>(number)}));
}

AttachReply print_flag(const std::string& name) {
  if (name.empty()) return failed("flag name is missing");
  const std::optional<VmOption> option = find_option(name);
  return done(option ? option_as_argument(*option) + "\n" : fmt::format("no such flag '{}'\n", name));
}

Throws<AttachReply> try_to_perform(Thread& thread, const AttachRequest& request) {
  const std::string& operation = request.operation;
  const auto& [first, second, third] = request.arguments;
  if (operation == "jcmd") return done(TRY(run_command(thread, first, Caller::Attach)));
  if (operation == "properties") return done(TRY(run_command(thread, "VM.system_properties", Caller::Attach)));
  if (operation == "inspectheap") return inspect_heap(thread, first, second, third);
  if (operation == "dumpheap") return dump_heap_for_jmap(thread, first, second, third);
  if (operation == "printflag") return print_flag(first);
  if (operation == "setflag") {
    const std::optional<std::string> refusal = change_option_to_text(thread, first, second, OptionOrigin::Attach);
    return refusal ? failed(*refusal) : done();
  }
  if (operation == "threaddump") {
    auto asks = [letters = first + second + third](char letter) { return letters.find(letter) != std::string::npos; };
    return done(dump_threads(thread, {.synchronizers = asks('l'), .totals = asks('e')}));
  }
  if (operation == "datadump") {
    print_dumps(thread);
    return done();
  }
  if (operation == "agentProperties") {
    const std::span<const uint8_t> bytes =
        TRY(upcall(thread, KnownMethod::VMSupport_serializeAgentPropertiesToByteArray)).ref<ByteArray>()->elements();
    return done({bytes.begin(), bytes.end()});
  }
  if (operation == "load") {
    const LateAgentResult result = TRY(load_agent_for_tool(thread, first, second == "true", third));
    return result.message.empty() ? done(describe(result)) : failed(result.message);
  }
  return failed(fmt::format("Operation {} not recognized!", operation));
}

}  // namespace

AttachReply perform(Thread& thread, const AttachRequest& request) {
  const HandleScope scope(thread);
  Throws<AttachReply> reply = try_to_perform(thread, request);
  if (reply.ok()) return reply.take();
  const Ref<> exception = thread.take_exception();
  const Ref<> message = known::Throwable_detailMessage.get(exception);
  return failed(exception->klass().java_name() + (message ? ": " + to_utf8(message) : ""));
}

}  // namespace ijen::service
