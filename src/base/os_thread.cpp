#include "base/os_thread.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <link.h>

#include <memory>

#include "base/bits.h"
#include "base/float_mode.h"
#include "base/os.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

struct ThreadStart {
  const char* name;
  std::function<void()> body;
};

void* run_thread_start(void* argument) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(argument));
  if (start->name != nullptr) pthread_setname_np(pthread_self(), start->name);
  FloatMode::of_java().apply();
  start->body();
  return nullptr;
}

// glibc takes a thread's thread-local variables out of its stack, and a host may have megabytes of them.
size_t thread_local_bytes() {
  auto add_library = [](dl_phdr_info* library, size_t /*size*/, void* total) {
    for (int i = 0; i < library->dlpi_phnum; ++i) {
      const Elf64_Phdr& segment = library->dlpi_phdr[i];
      if (segment.p_type == PT_TLS) *static_cast<size_t*>(total) += segment.p_memsz + segment.p_align;
    }
    return 0;
  };
  size_t total = 0;
  dl_iterate_phdr(add_library, &total);
  return total;
}

}  // namespace

std::optional<pthread_t> start_joinable_thread(const char* name, size_t stack_size, std::function<void()> body) {
  static const size_t taken_by_glibc = thread_local_bytes();
  const size_t size = align_up(stack_size + taken_by_glibc, page_size());
  if (!system_has_room_for(size)) return std::nullopt;

  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return std::nullopt;
  auto start = std::make_unique<ThreadStart>(ThreadStart{name, std::move(body)});
  pthread_t thread{};
  const bool is_started = pthread_attr_setstacksize(&attributes, size) == 0 &&
                          pthread_create(&thread, &attributes, run_thread_start, start.get()) == 0;
  pthread_attr_destroy(&attributes);
  if (!is_started) return std::nullopt;
  (void)start.release();  // The thread owns it.
  return thread;
}

bool start_detached_thread(const char* name, size_t stack_size, std::function<void()> body) {
  // It detaches itself, since glibc may free a thread that ends while another is detaching it.
  auto detach_and_run = [body = std::move(body)] {
    pthread_detach(pthread_self());
    body();
  };
  return start_joinable_thread(name, stack_size, std::move(detach_and_run)).has_value();
}

std::string name_of_os_thread(int32_t os_id) {
  std::string name = read_file(fmt::format("/proc/self/task/{}/comm", os_id)).value_or("");
  if (name.ends_with('\n')) name.pop_back();
  return name;
}

void give_way_to_waking_threads() {
  constexpr uint64_t kLongSliceNanos = 20'000'000;
  // The kernel's struct sched_attr, for which this C library has no header.
  struct {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_nanos, deadline, period;
  } attributes{};
  // Filters such as systemd's kill a process for this call.
  if (prctl(PR_GET_SECCOMP) != 0) return;
  if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 || attributes.policy != SCHED_OTHER) return;
  attributes.slice_nanos = kLongSliceNanos;
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace ijen
