#include "service/tools.h"

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/reports/statistics.h"
#include "jdk/perf.h"
#include "jdk/signals.h"
#include "jdk/thread_dump.h"
#include "object/observer.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"
#include "runtime/threads.h"
#include "service/attach_listener.h"
#include "service/heap_dump.h"
#include "service/heap_reports.h"
#include "service/notifications.h"
#include "service/perf_counters.h"
#include "service/pools.h"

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
  if (const int64_t left = kFirstChoreNanos - uptime_nanos(); left > 0) return monotonic_nanos() + left;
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

class Services final : public ToolServices {
  void serve_sigquit(Thread& thread) override { serve_quit(thread); }
  int64_t do_chores(Thread& thread) override { return service::do_chores(thread); }
  void publish_counters(Thread& thread) override { service::publish_counters(thread); }
  std::span<uint8_t> share_counters(Thread& thread) override { return service::share_counters(thread); }
};
constinit Services services;

class Collections final : public heap::CollectionListener {
  heap::NonHeapUsage sample_usage() override {
    check_usage_thresholds();
    return sample_pools();
  }
  void collection_ended(const heap::Collection& collection) override {
    notify_of_collection(record_end_of_collection(collection));
    if (collection.collector == heap::Collector::Full) sample_counters_soon();
  }
  void before_full_collection(std::span<Thread* const> threads) override {
    if (flags.HeapDumpBeforeFullGC) dump_heap_as_flags_say(threads);
  }
  void after_full_collection(std::span<Thread* const> threads) override {
    if (flags.HeapDumpAfterFullGC) dump_heap_as_flags_say(threads);
  }
  heap::Usage metaspace_usage() override { return service::metaspace_usage(); }
  std::string name_of_thread(const Thread& thread) override {
    const Ref<> name = thread.java.object ? known::Thread_name.get(thread.java.object) : nullptr;
    return name ? to_utf8(name) : "Unknown thread";
  }
};
constinit Collections collections;

}  // namespace

ToolServices& as_tool_services() { return services; }
heap::CollectionListener& as_collection_listener() { return collections; }

Throws<> open_to_tools(Thread& thread) {
  remove_stale_attach_socket();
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
