// A thread that runs Java code. Generated code keeps it in a register and reads its public fields.
#pragma once

#include <atomic>
#include <csignal>
#include <utility>

#include "base/futex.h"
#include "object/ref.h"
#include "thread/throws.h"

namespace ijen {

// Where the thread last left generated code. Stack walks start here.
struct Anchor {
  uint8_t* frame = nullptr;                  // Null if the thread has no Java frames.
  const uint8_t** return_address = nullptr;  // Where that frame's call pushed it. Saved registers lie below.
};

// Zeroed memory that only this thread allocates from.
struct AllocationBuffer {
  uint8_t* top = nullptr;
  uint8_t* end = nullptr;
  // The rest belongs to the heap.
  uint8_t* start = nullptr;
  size_t next_size = 0;
  uint64_t allocated_before = 0;  // Bytes, apart from those between start and top.
};

// Where the thread puts the references that barrier::keep_alive is given. It is full when the two meet.
struct SnapshotLog {
  StoredRef* top = nullptr;
  StoredRef* end = nullptr;
};

// One acquisition of a monitor.
struct LockEntry {
  static constexpr uint32_t kRecursive = 1;  // An entry further down holds the same object.
  static constexpr uint32_t kFrameTag = 2;   // So that no frame is 0.
  static constexpr uint32_t kNoFrame = 0;    // Taken by C++ or JNI code.

  StoredRef object;
  uint32_t frame;  // The low half of the Java frame's address plus kFrameTag, and perhaps kRecursive.

  uint32_t frame_id() const { return frame & ~kRecursive; }
};

// Thread.threadStatus.
enum class JavaStatus : int32_t {
  New = 0,
  Terminated = 0x2,
  Runnable = 0x5,
  Sleeping = 0xe1,
  Waiting = 0x191,
  TimedWaiting = 0x1a1,
  Parked = 0x291,
  TimedParked = 0x2a1,
  Blocked = 0x401,
};

// In nanoseconds, kept only while contention is being timed.
struct ContentionTimes {
  int64_t blocked = 0;
  int64_t waited = 0;
  int64_t counted_until = 0;  // A monotonic_nanos(). The thread's status has not changed since.
};

class Thread {
 public:
  static constexpr int kMaxStubs = 64;
  static constexpr int kRegisterArguments = 8;
  static constexpr int kMaxArguments = 258;  // Slots: 255, with room for a method handle's own.

  // What other threads have asked of this one.
  static constexpr uint32_t kSafepoint = 1, kSuspend = 2, kAsyncException = 4;

  // Below stack_limit: for the VM's own code, native methods and signal handlers.
  static constexpr size_t kStackSlack = size_t{104} * 1024;
  // The part of that which methods marked @ReservedStackAccess may use.
  static constexpr size_t kReservedStack = size_t{8} * 1024;

  // How far stack_mark moves at a time.
  static constexpr size_t kStackStep = size_t{32} * 1024;

  // The most that the frames which a deoptimization rebuilds may take.
  static constexpr size_t kFrameImageSize = size_t{32} * 1024;

  // Generated code faults on purpose, so none of these may be blocked while a thread is bound.
  static constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};

  // What each new thread's `stubs` starts as.
  static const void* stub_table[kMaxStubs];

  // Reserves its memory; null if there is none. The thread starts stopped and unlisted.
  static Thread* create();
  // The memory stays a Thread's, so a late unpark does no harm.
  void destroy();
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  static Thread* current() { return current_; }
  // Makes this the calling OS thread's Thread, with `stack_size` bytes of stack if the OS thread has so much.
  void bind_to_os_thread(size_t stack_size);
  void unbind();

  // A JNIEnv* is the address of the Thread, so this comes first.
  const void* jni_functions = nullptr;

  // Generated code polls by comparing the stack pointer with this: it is stack_limit, or all ones after a request.
  std::atomic<uintptr_t> poll_limit = 0;
  AllocationBuffer buffer;
  uint8_t* card_base = nullptr;
  bool is_marking = false;      // Whether barrier::keep_alive is set, for generated code.
  bool is_interpreted = false;  // A debugger must see each of its calls and instructions.
  Anchor anchor;
  StoredRef exception;            // Pending.
  StoredRef object;               // The java.lang.Thread.
  LockEntry* lock_top = nullptr;  // The newest entry; lock_base if there is none.
  LockEntry* lock_last = nullptr;
  LockEntry* lock_base = nullptr;  // A sentinel that matches no object and no frame.
  const void* stubs[kMaxStubs] = {};

  SnapshotLog snapshot_log;
  uint8_t* frame_image = nullptr;        // Where those frames are built, before they are copied to the stack.
  int32_t deoptimization_countdown = 0;  // With -XX:DeoptimizeEvery.

  // Handles and JNI local references, as one stack.
  StoredRef* handle_top = nullptr;
  StoredRef* handle_base = nullptr;
  StoredRef* handle_end = nullptr;  // So far; see make_room_for_handles().

  uintptr_t stack_base = 0;   // The highest address.
  uintptr_t stack_limit = 0;  // Java frames stay above this; below is room for the VM and native code.
  uintptr_t stack_end = 0;
  // Under a memory budget the stack is paid for down to here, and a poll below it takes the slow path. Otherwise 0.
  uintptr_t stack_mark = 0;

  std::atomic<uint32_t> requests = 0;
  StoredRef async_exception;
  StoredRef awaited;                            // The object whose monitor it is trying to enter, or is waiting on.
  const struct Class* awaited_class = nullptr;  // One that another thread is initializing.
  Parker parker;                                // For Unsafe.park.
  Parker monitor_parker;                        // For monitors and sleep.

  uint32_t hash_serial = 0;  // Of its next identity hash.
  int32_t os_id = 0;
  bool is_daemon = false;
  bool may_collect = true;                 // If not, an allocation that needs a collection fails.
  int32_t critical_depth = 0;              // JNI critical regions.
  void* fault_recovery = nullptr;          // A sigjmp_buf, while a bus error would be the program's fault.
  class LocalRefs* jni = nullptr;          // Belongs to jdk/.
  struct LoadingState* loading = nullptr;  // Belongs to runtime/loading/.
  struct DebuggerEdits* edits = nullptr;   // Belongs to compiler/debugging/.
  struct AgentThread* agents = nullptr;    // Belongs to jvmti/.
  int32_t unseen_depth = 0;                // While it is not 0, a debugger is shown no steps.
  uint64_t blocked_count = 0;
  uint64_t waited_count = 0;
  ContentionTimes contention;
  int64_t start_nanos = 0;  // A monotonic_nanos().
  uint64_t defined_classes = 0;

  // Arguments past those in registers, between a call and the callee's first instructions.
  uint64_t more_arguments[kMaxArguments - kRegisterArguments] = {};

  bool has_exception() const { return static_cast<bool>(exception); }
  Ref<> take_exception() { return std::exchange(exception, nullptr); }
  Thrown rethrow(Ref<> throwable) {
    exception = throwable;
    return {};
  }

  // A *running* thread may touch the heap, and a safepoint waits for it to poll. A *stopped* thread is in native code
  // or asleep: it owns only handles, and collections go on without it.
  bool is_running() const { return running_.load(std::memory_order_seq_cst) != 0; }
  void stop_running() {
    checks::may_reach_safepoint();
    checks::set_thread_state(checks::ThreadState::Stopped);
    running_.store(0, std::memory_order_seq_cst);
    if ((requests.load(std::memory_order_seq_cst) & kSafepoint) != 0) [[unlikely]]
      futex_wake(running_);
  }
  void start_running() {
    checks::may_reach_safepoint();
    checks::set_thread_state(checks::ThreadState::Running);
    // The coordinator writes our requests and then reads our state; we do the reverse. With any order weaker than
    // seq_cst each side could miss the other's write, and we would touch the heap during a collection.
    running_.store(1, std::memory_order_seq_cst);
    if ((requests.load(std::memory_order_seq_cst) & (kSafepoint | kSuspend)) != 0) [[unlikely]]
      wait_while_held();
  }
  // A safepoint, for long loops in C++.
  void poll() {
    checks::may_reach_safepoint();
    if ((requests.load(std::memory_order_relaxed) & (kSafepoint | kSuspend)) != 0) [[unlikely]]
      wait_while_held();
  }

  // Whether it has stopped at a poll, or on its way back from native code.
  bool is_held() const { return held_; }
  void request(uint32_t what);
  void withdraw(uint32_t what);
  // Called by the thread itself, after it has served requests or changed stack_limit.
  void reset_poll();
  void wait_until_stopped();
  void grow_lock_stack();
  // Grows the stack of handles in place until `count` more fit. False if it cannot.
  bool make_room_for_handles(size_t count);
  // The same for one that cannot be refused.
  [[gnu::cold]] void make_room_for_handle_or_exit();

  // Its handles, frames, locks and exceptions. It is the current thread or is stopped at a safepoint.
  void visit_roots(RefVisitor visit);

 private:
  friend class ThreadList;

  Thread() = default;
  void wait_while_held();
  void find_stack(size_t stack_size);
  void prepare_for_faults();
  // As start_running(), for a caller that deals with requests itself.
  void resume_running() {
    checks::set_thread_state(checks::ThreadState::Running);
    running_.store(1);
  }

  std::atomic<uint32_t> running_ = 0;
  std::atomic<bool> held_ = false;
  bool owns_guard_ = false;
  bool owns_signal_stack_ = false;
  sigset_t blocked_before_{};  // Those of kFaultSignals that it has unblocked.
  uint8_t* mapping_ = nullptr;
  uintptr_t home_ = 0;  // Where that is if the system allows.
  static inline thread_local constinit Thread* current_ = nullptr;
};

// For a stretch of native code or sleep, in which the thread touches no object. Its end is a safepoint.
class [[nodiscard]] Stopped {
 public:
  explicit Stopped(Thread& thread) : thread_(thread) { thread_.stop_running(); }
  ~Stopped() { thread_.start_running(); }
  Stopped(const Stopped&) = delete;
  Stopped& operator=(const Stopped&) = delete;

 private:
  Thread& thread_;
};

// For Java code that the VM calls to resolve something, which a step of a debugger passes over.
class [[nodiscard]] Unseen {
 public:
  explicit Unseen(Thread& thread) : thread_(thread), step_(thread.is_interpreted ? 1 : 0) {
    thread_.unseen_depth += step_;
  }
  ~Unseen() { thread_.unseen_depth -= step_; }
  Unseen(const Unseen&) = delete;
  Unseen& operator=(const Unseen&) = delete;

 private:
  Thread& thread_;
  int32_t step_;
};

// The reverse, for an entry into the VM from native code.
class [[nodiscard]] Running {
 public:
  explicit Running(Thread& thread) : thread_(thread) { thread_.start_running(); }
  ~Running() { thread_.stop_running(); }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

 private:
  Thread& thread_;
};

}  // namespace ijen
