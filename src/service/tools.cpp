#include "service/tools.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/statistics.h"
#include "jdk/perf.h"
#include "jdk/signals.h"
#include "jdk/thread_dump.h"
#include "object/observer.h"
#include "runtime/exceptions.h"
#include "runtime/threads.h"
#include "service/attach_listener.h"
#include "service/heap_dump.h"
#include "service/heap_reports.h"
#include "service/perf_counters.h"

namespace ijen::service {
namespace {

// No tool could find a process that ends sooner, so such a one makes no file.
constexpr int64_t kFirstChoreNanos = 20'000'000;

void serve_quit(Thread& thread) {
  if (is_attach_requested()) return start_attach_listener(thread);
  print_dumps(thread);
  if (observer != nullptr) observer->dump_requested(thread);
}

int64_t do_chores(Thread& thread) {
  static bool has_begun = false;
  if (const int64_t left = kFirstChoreNanos - uptime_nanos(); left > 0) return monotonic_nanos() + left;
  if (!std::exchange(has_begun, true)) remove_stale_attach_socket();
  return sample_counters(thread);
}

// Under -Xrs, which has no dispatcher.
[[noreturn]] void do_chores_for_ever(Thread& thread) {
  for (;;) {
    const int64_t deadline = do_chores(thread);
    const Stopped stopped(thread);
    dispatcher_parker.park(deadline);
  }
}

void beside_full_collection(std::span<Thread* const> threads, bool is_before) {
  if (is_before ? flags.HeapDumpBeforeFullGC : flags.HeapDumpAfterFullGC) dump_heap_as_flags_say(threads);
  if (!is_before) sample_counters_soon();
}

}  // namespace

void prepare_for_tools() {
  if (flags.MakeBootImage != nullptr) flags.UsePerfData = false;
  dispatcher_hooks = {serve_quit, do_chores};
  counter_hooks = {publish_counters, share_counters};
  at_first_out_of_memory = dump_heap_for_out_of_memory;
  heap::collection_hooks.beside_full = beside_full_collection;
}

Throws<> open_to_tools(Thread& thread) {
  allow_attach_requests();
  note_end_of_start();
  // Under -Xrs a tool's SIGQUIT would end the process.
  if (!flags.DisableAttachMechanism && (flags.StartAttachListener || flags.ReduceSignalUsage)) {
    start_attach_listener(thread);
  }
  if (!flags.ReduceSignalUsage || !flags.UsePerfData) return {};
  return start_system_thread(thread, "Counter Sampler", do_chores_for_ever);
}

void print_dumps(Thread& thread) {
  auto print = [&](const std::string& text) {
    const Stopped stopped(thread);
    write_console(Console::Out, text);
  };
  const std::string threads = dump_threads(thread, {.synchronizers = flags.PrintConcurrentLocks});
  print(threads + "Heap\n" + describe_heap() + "\n");
  if (flags.PrintClassHistogram) print(class_histogram(thread, /*collects_first=*/true));
}

}  // namespace ijen::service
