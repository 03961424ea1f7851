#include "jdk/perf.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/os.h"
#include "jdk/builtins.h"
#include "jdk/direct_buffers.h"
#include "jdk/tool_services.h"
#include "runtime/calls.h"
#include "runtime/exceptions.h"
#include "runtime/strings.h"

namespace ijen {
namespace {

constexpr int32_t kReadOnly = 0;  // A mode of Perf.attach.

constinit std::atomic<const LibraryCounter*> newest_counter = nullptr;
constinit std::atomic<const uint8_t*> own_counters = nullptr;  // Once the program has attached to them.

// A counter is never freed.
Throws<Ref<>> add_counter(Thread& thread, Handle<> name, int32_t variability, int32_t units, Bytes value, size_t size) {
  constexpr int32_t kLastVariability = 3, kLastUnits = 6;
  if (!name) return raise(thread, JavaError::NullPointer);
  if (variability < 1 || variability > kLastVariability || units < 1 || units > kLastUnits) {
    return raise(thread, JavaError::IllegalArgument);
  }
  auto* counter = new LibraryCounter{to_utf8(name),
                                     static_cast<CounterUnits>(units),
                                     static_cast<CounterVariability>(variability),
                                     {new uint8_t[size](), size},
                                     newest_counter};
  std::ranges::copy(value, counter->value.begin());
  while (!newest_counter.compare_exchange_weak(counter->older, counter)) {
  }
  // Such as the address of the JMX agent, which a tool may be about to look for.
  if (counter->units == CounterUnits::String) tool_services->publish_counters(thread);
  return new_direct_buffer(thread, counter->value.data(), size);
}

Throws<Ref<>> create_long(Thread& thread, Handle<> /*perf*/, Handle<> name, int32_t variability, int32_t units,
                          int64_t value) {
  if (units == static_cast<int32_t>(CounterUnits::String)) return raise(thread, JavaError::IllegalArgument);
  return add_counter(thread, name, variability, units, {reinterpret_cast<uint8_t*>(&value), sizeof value},
                     sizeof value);
}

Throws<Ref<>> create_bytes(Thread& thread, Handle<> /*perf*/, Handle<> name, int32_t variability, int32_t units,
                           Handle<ByteArray> value, int32_t longest) {
  if (!value) return raise(thread, JavaError::NullPointer);
  if (longest < 0 || units != static_cast<int32_t>(CounterUnits::String))
    return raise(thread, JavaError::IllegalArgument);
  const size_t size = static_cast<size_t>(longest) + 1;  // With a terminator.
  return add_counter(thread, name, variability, units, value->elements().first(std::min(value->length(), longest)),
                     size);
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
  if (mode != kReadOnly) return raise(thread, JavaError::IllegalArgument, "Unsupported access mode");
  if (pid == 0 || pid == getpid()) {
    const std::span<uint8_t> own = tool_services->share_counters(thread);
    if (own.empty()) return raise(thread, JavaError::IllegalArgument, "-XX:-UsePerfData is set");
    own_counters = own.data();
    return new_direct_buffer(thread, own.data(), std::ssize(own));
  }
  const int descriptor = open_counters(user ? to_utf8(user) : "*", pid);
  if (descriptor < 0) return raise(thread, JavaError::IllegalArgument, "Could not map vmid to user Name");
  struct stat file = {};
  const bool fits = fstat(descriptor, &file) == 0 && S_ISREG(file.st_mode) && file.st_size <= INT32_MAX;
  void* memory = fits ? mmap(nullptr, file.st_size, PROT_READ, MAP_SHARED, descriptor, 0) : MAP_FAILED;
  close(descriptor);
  if (memory == MAP_FAILED) return raise(thread, JavaError::Io, "Could not map PerfMemory");
  return new_direct_buffer(thread, memory, file.st_size);
}

Throws<Ref<>> attach_to_any_user(Thread& thread, Handle<> perf, int32_t pid) {
  return attach(thread, perf, nullptr, pid, kReadOnly);
}

void detach(Thread& /*thread*/, Handle<> /*perf*/, Handle<> buffer) {
  auto* memory = reinterpret_cast<uint8_t*>(known::Buffer_address.get(buffer));
  if (memory != own_counters) munmap(memory, known::Buffer_capacity.get(buffer));
}

int64_t ticks(Thread& /*thread*/) { return uptime_nanos(); }
int64_t ticks_per_second(Thread& /*thread*/) { return 1'000'000'000; }

constexpr BuiltinRow kPerfNatives[] = {
    builtin<KnownMethod::Perf_registerNatives, no_effect>,
    builtin<KnownMethod::Perf_createLong, create_long>,
    builtin<KnownMethod::Perf_createByteArray, create_bytes>,
    builtin<KnownMethod::Perf_attach, attach>,
    builtin<KnownMethod::Perf_attach0, attach_to_any_user>,
    builtin<KnownMethod::Perf_detach, detach>,
    builtin<KnownMethod::Perf_highResCounter, ticks>,
    builtin<KnownMethod::Perf_highResFrequency, ticks_per_second>,
};

}  // namespace

const LibraryCounter* newest_library_counter() { return newest_counter; }

BuiltinTable perf_natives() { return kPerfNatives; }

}  // namespace ijen
