// A thread that runs Java code, in two halves.
//
// `Thread` is the *carrier*: an OS thread, with its stack, its share of the heap and its part in safepoints. Its
// `java` member is the thread that the program sees: the java.lang.Thread, the monitors that it holds and what it waits
// for. Generated code keeps the Thread in a register, and reads the fields of both halves at fixed offsets.
#pragma once

#include <atomic>
#include <span>
#include <utility>

#include "base/futex.h"
#include "object/ref.h"
#include "thread/fault_signals.h"
#include "thread/handle_stack.h"
#include "thread/java_thread.h"
#include "thread/mutator.h"
#include "thread/thread_stack.h"
#include "thread/throws.h"

namespace ijen {

// Where the thread last left generated code. Stack walks start here.
struct Anchor {
  uint8_t* frame = nullptr;                  // Null if the thread has no Java frames.
  const uint8_t** return_address = nullptr;  // Where that frame's call pushed it. Saved registers lie below.
};

class Thread {
 public:
  static constexpr int kMaxStubs = 64;
  static constexpr int kRegisterArguments = 8;
  static constexpr int kMaxArguments = 258;  // Slots: 255, with room for a method handle's own.

  // What other threads have asked of this one.
  static constexpr uint32_t kSafepoint = 1, kSuspend = 2, kAsyncException = 4, kSample = 8, kHandshake = 16;
  // It was stopped when a collector last looked at it, and has not run since. So its roots need no second look.
  static constexpr uint32_t kResting = 32;
  // With these it must not go on, and with these it must not do so unnoticed.
  static constexpr uint32_t kHolds = kSafepoint | kSuspend | kHandshake, kHeededOnStarting = kHolds | kResting;
  // Whoever has asked for these waits for it to stop.
  static constexpr uint32_t kAwaited = kSafepoint | kHandshake;

  // The most that the frames which a deoptimization rebuilds may take.
  static constexpr size_t kFrameImageSize = size_t{32} * 1024;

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

  // Generated code polls by comparing the stack pointer with this: it is the stack's limit, or all ones after a
  // request.
  std::atomic<uintptr_t> poll_limit = 0;
  Anchor anchor;
  StoredRef exception;  // Pending.
  Mutator mutator;
  JavaThread java;
  const void* stubs[kMaxStubs] = {};

  Thread* const self = this;             // For optimized code, whose graph has no value for the register.
  uint8_t* frame_image = nullptr;        // Where a deoptimization builds frames, before they are copied to the stack.
  int32_t deoptimization_countdown = 0;  // With -XX:DeoptimizeEvery.

  HandleStack handles;
  ThreadStack stack;
  std::atomic<uint32_t> requests = 0;
  Parker parker;             // For Unsafe.park.
  Parker monitor_parker;     // For monitors and sleep.
  uint32_t hash_serial = 0;  // Of its next identity hash.
  int32_t os_id = 0;
  int* errno_address = nullptr;                            // The OS thread's.
  bool is_in_long_leaf = false;                            // See intrinsics/leaves/long_work.h.
  std::atomic<struct RecordedThread*> recorded = nullptr;  // What Flight Recorder keeps for it.

  // What later rooms keep for the C++ that is on this thread's stack.
  void* fault_recovery = nullptr;          // A sigjmp_buf, while a bus error would be the program's fault.
  struct LoadingState* loading = nullptr;  // The classes that it is in the middle of loading.
  class LocalRefs* jni = nullptr;          // Which of its handles are JNI's local references.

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
    // Without a fence we may miss a request that has just come, so the coordinator does not rely on being woken.
    running_.store(0, std::memory_order_release);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if ((requests.load(std::memory_order_relaxed) & kAwaited) != 0) [[unlikely]]
      futex_wake(running_);
  }
  void start_running() {
    checks::may_reach_safepoint();
    checks::set_thread_state(checks::ThreadState::Running);
    // The coordinator writes our requests and then reads our state; we do the reverse. Without a fence on both sides
    // each could miss the other's write, and we would touch the heap during a collection. The coordinator runs our
    // fence for us if the system lets it: see fence_transitions().
    running_.store(1, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (needs_own_fence_.load(std::memory_order_relaxed)) [[unlikely]]
      std::atomic_thread_fence(std::memory_order_seq_cst);
    if ((requests.load(std::memory_order_acquire) & kHeededOnStarting) != 0) [[unlikely]]
      wait_while_held();
  }
  // A safepoint, for long loops in C++.
  void poll() {
    checks::may_reach_safepoint();
    if ((requests.load(std::memory_order_relaxed) & kHolds) != 0) [[unlikely]]
      wait_while_held();
  }

  // Whether it has stopped at a poll, or on its way back from native code.
  bool is_held() const { return held_; }
  void request(uint32_t what);
  void withdraw(uint32_t what);
  // Called by the thread itself, after it has served requests or changed its stack's limit.
  void reset_poll();
  // For the coordinator of a safepoint, between its requests and its waiting.
  static void fence_transitions(std::span<Thread* const> threads);
  void wait_until_stopped();
  // At its end. All are woken by one call, since the first to wake may take the coordinator's processor.
  void release_from_safepoint() { requests.fetch_and(~kSafepoint); }
  static void wake_released();

  // For the coordinator of a handshake; see thread/safepoint.h. The work must last until it is done.
  using Handshake = FunctionRef<void(Thread&)>;
  void request_handshake(const Handshake& work);
  void turn_safepoint_into_handshake(const Handshake& work);
  // Does the work in the thread's place, if it is stopped. False if the work is not done yet.
  bool try_to_complete_handshake();
  void complete_handshake();
  // For a collector that has just looked at the stopped thread's roots.
  void begin_resting() { requests.fetch_or(kResting); }
  bool is_resting() const { return (requests.load() & kResting) != 0; }

  // For stubs that stop and start the thread themselves.
  static constexpr size_t running_offset() { return offsetof(Thread, running_); }
  static constexpr size_t needs_own_fence_offset() { return offsetof(Thread, needs_own_fence_); }

  // Its handles, frames, locks and exceptions. It is the current thread, or is held by a safepoint or handshake.
  void visit_roots(RefVisitor visit);
  // The two parts of that.
  void visit_roots_outside_frames(RefVisitor visit);
  void visit_frames(RefVisitor visit);

 private:
  friend class SafepointTurn;
  friend class ThreadList;

  Thread() = default;
  void wait_while_held();
  bool must_sleep(uint32_t seen_requests) const;
  void sleep_until_changed(uint32_t seen_requests);
  void serve_handshake();
  // As start_running(), for a caller that deals with requests itself.
  void resume_running() {
    checks::set_thread_state(checks::ThreadState::Running);
    running_.store(1);
    if (is_resting()) requests.fetch_and(~kResting);
  }

  std::atomic<uint32_t> running_ = 0;
  std::atomic<bool> held_ = false;
  std::atomic<const Handshake*> handshake_ = nullptr;  // Whoever takes it from here does it.
  std::atomic<bool> needs_own_fence_ = true;
  FaultSignals fault_signals_;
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
  explicit Unseen(Thread& thread) : thread_(thread), step_(thread.java.debug.is_interpreted ? 1 : 0) {
    thread_.java.debug.unseen_depth += step_;
  }
  ~Unseen() { thread_.java.debug.unseen_depth -= step_; }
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
