#include "service/heap_dump.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "heap/heap.h"
#include "service/clock.h"
#include "service/dump_file.h"
#include "service/hprof.h"
#include "thread/safepoint.h"

namespace ijen::service {
namespace {

std::string announcement(const std::string& path) { return fmt::format("Dumping heap to {} ...\n", path); }

HeapDumpResult write_dump(std::span<Thread* const> threads, const HeapDumpOrder& order, const Thread* out_of_memory) {
  const int64_t start = monotonic_nanos();
  DumpFile file(order.path, order.overwrites, order.gzip_level);
  if (file.has_failed()) return {file.error(), fmt::format("Unable to create {}: {}\n", order.path, file.error())};
  write_hprof(file, threads, out_of_memory);
  file.finish();
  if (file.has_failed()) return {file.error(), fmt::format("Dump file is incomplete: {}\n", file.error())};
  const int64_t millis = to_millis(monotonic_nanos() - start);
  return {
      {},
      fmt::format("Heap dump file created [{} bytes in {}.{:03} secs]\n", file.size(), millis / 1000, millis % 1000)};
}

// The second dump and the later ones get a number.
std::string next_dump_path() {
  static int count = 0;
  const std::string pid = std::to_string(getpid());
  std::string path = with_process_id(flags.HeapDumpPath != nullptr ? flags.HeapDumpPath : "");
  struct stat status = {};
  const bool is_folder = stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
  if (is_folder && !path.ends_with('/')) path += '/';
  if (is_folder || path.empty())
    path += fmt::format("java_pid{}.hprof{}", pid, flags.HeapDumpGzipLevel != 0 ? ".gz" : "");
  return count++ == 0 ? path : fmt::format("{}.{}", path, count - 1);
}

}  // namespace

HeapDumpResult dump_heap(Thread& thread, const HeapDumpOrder& order) {
  if (order.collects_first) heap::collect(thread, CollectionCause::HeapDump);
  HeapDumpResult result;
  at_safepoint(thread, "HeapDumper",
               [&](std::span<Thread* const> threads) { result = write_dump(threads, order, nullptr); });
  return result;
}

std::string dump_heap_and_tell(Thread& thread, const HeapDumpOrder& order) {
  return announcement(order.path) + dump_heap(thread, order).summary;
}

void dump_heap_as_flags_say(std::span<Thread* const> threads, const Thread* out_of_memory) {
  const HeapDumpOrder order = {.path = next_dump_path(), .gzip_level = static_cast<int>(flags.HeapDumpGzipLevel)};
  write_console(Console::Out, announcement(order.path));
  write_console(Console::Out, write_dump(threads, order, out_of_memory).summary);
}

void dump_heap_for_out_of_memory(Thread& thread, std::string_view area) {
  if (!flags.HeapDumpOnOutOfMemoryError) return;
  at_safepoint(thread, "HeapDumper", [&](std::span<Thread* const> threads) {
    write_console(Console::Out, fmt::format("java.lang.OutOfMemoryError: {}\n", area));
    dump_heap_as_flags_say(threads, &thread);
  });
}

}  // namespace ijen::service
