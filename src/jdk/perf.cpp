// jdk.internal.perf.Perf. The counters that the library makes are in private memory, since Ijen publishes no hsperfdata
// file. Tools such as jps that run on Ijen can read the files of other VMs.
#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/os.h"
#include "jdk/builtins.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constinit Upcall new_direct_buffer{"java/nio/DirectByteBuffer", "<init>", "(JI)V"};

Throws<Ref<>> buffer_over(Thread& thread, void* memory, size_t size) {
  return new_direct_buffer.construct(thread, {reinterpret_cast<int64_t>(memory), static_cast<int32_t>(size)});
}

// A counter is never freed.
Throws<Ref<>> create_long(Thread& thread, Handle<> /*perf*/, Handle<> name, int32_t /*variability*/, int32_t /*units*/,
                          int64_t value) {
  if (!name) return raise(thread, JavaError::NullPointer);
  return buffer_over(thread, new int64_t(value), sizeof value);
}

Throws<Ref<>> create_bytes(Thread& thread, Handle<> /*perf*/, Handle<> name, int32_t /*variability*/, int32_t /*units*/,
                           Handle<ByteArray> value, int32_t longest) {
  if (!name || !value) return raise(thread, JavaError::NullPointer);
  if (longest < 0) return raise(thread, JavaError::IllegalArgument);
  const size_t size = static_cast<size_t>(longest) + 1;  // With a terminator.
  auto* memory = new uint8_t[size]();
  std::copy_n(value->data(), std::min(value->length(), longest), memory);
  return buffer_over(thread, memory, size);
}

// -1 if the process has no file that this user may read.
int open_counters(std::string_view user, int32_t pid) {
  glob_t found{};
  int descriptor = -1;
  const std::string pattern = fmt::format("/tmp/hsperfdata_{}/{}", user, pid);
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {  // NOLINT(concurrency-mt-unsafe): no tilde is expanded.
    for (size_t i = 0; i < found.gl_pathc && descriptor < 0; ++i) {
      descriptor = open(found.gl_pathv[i], O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    }
  }
  globfree(&found);
  return descriptor;
}

Throws<Ref<>> attach(Thread& thread, Handle<> /*perf*/, Handle<> user, int32_t pid, int32_t mode) {
  constexpr int32_t kReadOnly = 0;
  if (mode != kReadOnly) return raise(thread, JavaError::IllegalArgument, "Unsupported access mode");
  const int descriptor = open_counters(user ? to_utf8(user) : "*", pid);
  if (descriptor < 0) return raise(thread, JavaError::IllegalArgument, "Could not map vmid to user Name");
  struct stat file = {};
  const bool fits = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= INT32_MAX;
  void* memory = fits ? mmap(nullptr, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (memory == MAP_FAILED) return raise(thread, JavaError::Io, "Could not map PerfMemory");
  return buffer_over(thread, memory, file.st_size);
}

void detach(Thread& /*thread*/, Handle<> /*perf*/, Handle<> buffer) {
  munmap(reinterpret_cast<void*>(known::Buffer_address.get(buffer)), known::Buffer_capacity.get(buffer));
}

int64_t ticks(Thread& /*thread*/) { return uptime_nanos(); }
int64_t ticks_per_second(Thread& /*thread*/) { return 1'000'000'000; }

constexpr const char* kPerf = "jdk/internal/perf/Perf";

constexpr BuiltinRow kPerfNatives[] = {
    {kPerf, "registerNatives", nullptr, no_effect},
    {kPerf, "createLong", nullptr, builtin<create_long>},
    {kPerf, "createByteArray", nullptr, builtin<create_bytes>},
    {kPerf, "attach", nullptr, builtin<attach>},
    {kPerf, "detach", nullptr, builtin<detach>},
    {kPerf, "highResCounter", nullptr, builtin<ticks>},
    {kPerf, "highResFrequency", nullptr, builtin<ticks_per_second>},
};

}  // namespace

BuiltinTable perf_natives() { return kPerfNatives; }

}  // namespace ijen
