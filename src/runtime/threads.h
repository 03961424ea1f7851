// The life of a java.lang.Thread: starting, attaching, sleeping, interrupting and ending.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "thread/handle.h"

namespace ijen {

// Gives the calling OS thread a listed, running Thread that has no Java object yet. Null if there is no memory.
Thread* adopt_os_thread();
// Makes that Java object. A null group is the main group.
Throws<> create_thread_object(Thread& thread, std::optional<std::string_view> name, Handle<> group, bool daemon);
// Reports a pending exception as uncaught, lets joiners go and frees the Thread, which is current and running.
void end_current_thread(Thread& thread);

// The groups "system" and "main", and the main thread's object.
Throws<> create_first_thread(Thread& thread);

Ref<> system_thread_group();

// Thread.start. With a `body`, the new thread runs that instead of run().
Throws<> start_thread(Thread& thread, Handle<> thread_object, void (*body)(Thread&) = nullptr);
// A daemon of the VM's own in the group "system".
Throws<> start_system_thread(Thread& thread, std::string_view name, void (*body)(Thread&));
// A listed Thread that Java does not see, and that ends with its `body`. False if the system has none to spare.
[[nodiscard]] bool start_hidden_thread(const char* name, size_t stack_size, void (*body)(Thread&));

// Until the caller is the only thread left that is not a daemon.
void wait_for_other_threads(Thread& thread);

Throws<> sleep_thread(Thread& thread, std::chrono::nanoseconds time);
// As Unsafe.park and unpark.
void park_thread(Thread& thread, bool absolute, int64_t time);
void unpark_thread(Thread& thread, Handle<> thread_object);
// Wakes the thread, whose `interrupted` the JDK has set.
void interrupt_thread(Thread& thread, Handle<> thread_object);
// Thread.stop, suspend and resume.
Throws<> stop_thread(Thread& thread, Handle<> thread_object, Handle<> throwable);
void suspend_thread(Thread& thread, Handle<> thread_object);
void resume_thread(Thread& thread, Handle<> thread_object);

// Null unless it is alive. The result lasts while the caller holds a ThreadList or is at a safepoint.
Thread* thread_of_object(Ref<> thread_object);

// Shows a status in Thread.getState for a while.
class [[nodiscard]] ShowStatus {
 public:
  ShowStatus(Thread& thread, JavaStatus status);
  ~ShowStatus();
  ShowStatus(const ShowStatus&) = delete;
  ShowStatus& operator=(const ShowStatus&) = delete;

 private:
  Thread& thread_;
};
void set_status(Thread& thread, JavaStatus status);
// New for a thread that has no Java object yet.
JavaStatus status_of(const Thread& thread);
// Whether the program can see it: it has finished attaching and has not ended.
bool is_alive(const Thread& thread);

// Changed only at a safepoint.
inline constinit bool contention_is_timed = false;
// Up to now. The thread is the current one, sleeps, or is stopped at a safepoint.
ContentionTimes contention_times_of(const Thread& thread);

struct ThreadCounts {
  std::atomic<uint64_t> started;
  std::atomic<uint32_t> live;
  std::atomic<uint32_t> daemons;
  std::atomic<uint32_t> peak;
  uint64_t allocated_by_ended;  // Bytes. Guarded by the ThreadList.
};
inline constinit ThreadCounts thread_counts{};

// For Parker::park; for ever, if it is too far off.
int64_t deadline_after_millis(int64_t millis);

bool is_interrupted(Thread& thread);
// Clears the current thread's interrupt flag, and says whether it was set.
bool take_interrupt(Thread& thread);
// Raises what Thread.stop sent, if anything.
Throws<> deliver_async_exception(Thread& thread);

}  // namespace ijen
