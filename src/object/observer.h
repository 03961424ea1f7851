// How the VM tells agents what happens. The layer jvmti/ is the observer, from the first agent on.
//
// Each place that has news tests one bit first, and all of them are slow paths, so without an agent this costs nothing.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "object/class.h"

namespace ijen {

enum class Notice : uint8_t {
  ClassBytes,
  Classes,
  Threads,
  Exceptions,
  Monitors,
  Pauses,
  Code,
  Exhaustion,
  Allocation
};

inline constinit std::atomic<uint32_t> wanted_notices = 0;
inline bool is_observed(Notice notice) {
  return __builtin_expect(wanted_notices.load(std::memory_order_relaxed) >> static_cast<int>(notice) & 1, 0) != 0;
}

// Whether generated code lets a debugger in; see debugging/attention.h. It is settled before any is generated.
inline constinit bool code_is_debuggable = false;

// Whether the observer hears of each step of a virtual thread. It is turned on at a safepoint, and never off.
inline constinit bool switches_are_observed = false;

struct ClassBytes {
  Loader& loader;
  std::optional<std::string_view> name;
  const StoredRef* protection_domain;  // A root.
  Bytes given;
  // From the observer.
  std::optional<std::vector<uint8_t>> transformed = {};
  std::optional<std::vector<uint8_t>> to_retransform = {};  // If that is not the same.
};

// A carrier does Mounting and Unmounted as itself. Between those, the virtual thread does Started or Mounted, and then
// Ending or Unmounting. One that could not leave after all does Mounted again.
enum class SwitchStep : uint8_t {
  Mounting,
  Started,
  Mounted,
  Unmounting,
  Ending,
  Unmounted,
  // Around the JDK's own work that agents must not see, and around that in which they must not suspend it.
  Hiding,
  Showing,
  DeferringSuspension,
  AllowingSuspension,
};

enum class MonitorStep : uint8_t { Contended, Entered, Waiting, Waited };

// The functions that take a Thread& are called on that thread, and may run Java code. None leaves an exception of its
// own pending.
class Observer {
 public:
  virtual void transform(Thread& thread, ClassBytes& bytes) = 0;
  // If the bytes were transformed. Nothing else knows of the class yet.
  virtual void note_transformed(Thread& thread, Class& klass, ClassBytes& bytes) = 0;
  virtual void class_loaded(Thread& thread, Class& klass) = 0;
  virtual void class_linked(Thread& thread, Class& klass) = 0;
  virtual void forget_dead_classes() = 0;  // At the safepoint that unloads them.

  virtual void thread_started(Thread& thread) = 0;
  virtual void thread_ending(Thread& thread) = 0;
  virtual void forget_thread(Thread& thread) = 0;  // It has left the list. No safepoint.
  virtual void switching(Thread& thread, SwitchStep step) = 0;
  virtual void vm_ending(Thread& thread) = 0;
  virtual void dump_requested(Thread& thread) = 0;  // By SIGQUIT.

  // `detail` is the time-out of Waiting, and for Waited whether that ran out.
  virtual void monitor(Thread& thread, MonitorStep step, Ref<> object, int64_t detail) = 0;
  virtual void pause(bool begins) = 0;                           // At the collector's safepoint.
  virtual void code_changed(const Code& code, bool is_new) = 0;  // No safepoint.
  virtual void exhausted(Thread& thread, std::string_view area) = 0;
  // For each object that C++ makes, as generated code has it do past the thread's TLAB. Gives the object, which may
  // have moved.
  virtual Ref<> allocated(Thread& thread, Ref<> object) = 0;

  // Looks in the agents' libraries.
  virtual void* find_native(const char* symbol) = 0;
  // The names that a native method had before agents wrapped it.
  virtual std::vector<std::string> unwrapped_names(const Class& holder, std::string_view name) = 0;
  virtual std::vector<std::string> wrapped_names(std::string_view name) = 0;
  virtual void* binding_native(Thread& thread, Method& method, void* function) = 0;

  // These are about the thread's newest frame. The exception is pending.
  virtual void exception_thrown(Thread& thread) = 0;
  virtual void exception_caught(Thread& thread, Bci handler) = 0;
  // If not, optimized code may catch it, and says only that its flight is over.
  virtual bool wants_catches() = 0;
  virtual void forget_throw(Thread& thread) = 0;
  // The rest is only for debuggable code.
  virtual void frame_entered(Thread& thread) = 0;
  virtual void before_instruction(Thread& thread) = 0;
  virtual void frame_leaving(Thread& thread, const Value* result) = 0;  // Null if an exception is pending.
  virtual void frame_dropped(Thread& thread) = 0;
  virtual bool awaits_end_of_frame(Thread& thread) = 0;
  // Of a watched method, in metaspace: a byte for each of its code, which is not 0 where it must be attended to.
  virtual const uint8_t* stops_in(Method& method) = 0;

 protected:
  ~Observer() = default;
};

inline constinit Observer* observer = nullptr;

}  // namespace ijen
