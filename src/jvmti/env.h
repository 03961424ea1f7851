// A JVMTI environment. An environment is never freed, so it is read without a lock.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <string>
#include <vector>

#include "jvmti/later.h"
#include "thread/thread.h"

namespace ijen::jvmti {

// In the order of the bits of jvmtiCapabilities.
enum class Can : uint8_t {
  TagObjects,
  FieldModificationEvents,
  FieldAccessEvents,
  GetBytecodes,
  GetSyntheticAttribute,
  GetOwnedMonitors,
  GetContendedMonitor,
  GetMonitorInfo,
  PopFrame,
  RedefineClasses,
  SignalThread,
  GetSourceFileName,
  GetLineNumbers,
  GetSourceDebugExtension,
  AccessLocals,
  KeepMethodOrder,
  SingleStepEvents,
  ExceptionEvents,
  FramePopEvents,
  BreakpointEvents,
  Suspend,
  RedefineAnyClass,
  GetCurrentThreadCpuTime,
  GetThreadCpuTime,
  MethodEntryEvents,
  MethodExitEvents,
  AllClassHookEvents,
  CompiledMethodEvents,
  MonitorEvents,
  VmObjectAllocEvents,
  NativeBindEvents,
  CollectionEvents,
  ObjectFreeEvents,
  ForceEarlyReturn,
  GetMonitorDepths,
  GetConstantPool,
  SetNativePrefix,
  RetransformClasses,
  RetransformAnyClass,
  HeapExhaustionEvents,
  ThreadExhaustionEvents,
  EarlyVmStart,
  EarlyClassHookEvents,
  SampledAllocEvents,
  VirtualThreads,
  Always,  // No capability, and every environment has it.
};

using Capabilities = uint64_t;
template <class... Each>
constexpr Capabilities set_of(Each... each) {
  return (... | (Capabilities{1} << static_cast<int>(each)));
}

using EventSet = uint64_t;
constexpr EventSet event_bit(jvmtiEvent event) { return EventSet{1} << (event - kVirtualThreadUnmount); }

inline constinit std::atomic<jvmtiPhase> phase = JVMTI_PHASE_ONLOAD;
inline constinit std::atomic<bool> has_modules = false;

class TagTable;
struct Callbacks : jvmtiEventCallbacks {
  ThreadCallback virtual_thread_start;
  ThreadCallback virtual_thread_end;
  ThreadCallback virtual_thread_mount;
  ThreadCallback virtual_thread_unmount;
};

struct Env : jvmtiEnv {
  static constexpr uint64_t kValid = 0x696a656e6a766d74;

  bool can(Can what) const { return ((capabilities | set_of(Can::Always)) & set_of(what)) != 0; }
  bool is_valid() const { return validity == kValid; }
  // One that has not asked for an early start is not told of it.
  jvmtiPhase seen_phase() const {
    const jvmtiPhase now = phase;
    return now == JVMTI_PHASE_START && !has_modules && !can(Can::EarlyVmStart) ? JVMTI_PHASE_PRIMORDIAL : now;
  }

  std::atomic<uint64_t> validity = kValid;
  std::atomic<Env*> next = nullptr;
  std::atomic<Capabilities> capabilities = 0;
  std::atomic<EventSet> events = 0;  // For all threads.
  Callbacks callbacks{};
  const void* storage = nullptr;
  std::atomic<TagTable*> tags = nullptr;
  std::vector<std::string> native_prefixes;  // Guarded in native_names.cpp.
};

template <class Node>
void append_to_list(std::atomic<Node*>& first, Node& node) {
  std::atomic<Node*>* link = &first;
  for (Node* seen = nullptr; !link->compare_exchange_strong(seen, &node); seen = nullptr) link = &seen->next;
}

inline constinit std::atomic<Env*> first_env = nullptr;

// The valid ones, oldest first: for (Env* env : Environments()).
class Environments {
 public:
  Environments() { skip_disposed(); }
  Environments begin() const { return *this; }
  static std::nullptr_t end() { return nullptr; }
  bool operator!=(std::nullptr_t /*end*/) const { return at_ != nullptr; }
  Env* operator*() const { return at_; }
  void operator++() {
    at_ = at_->next;
    skip_disposed();
  }

 private:
  void skip_disposed() {
    while (at_ != nullptr && !at_->is_valid()) at_ = at_->next;
  }
  Env* at_ = first_env;
};

// Makes this layer the observer, if it is not yet.
void start_observing();

// For the current thread.
AgentThread& agent_thread(Thread& thread);
void free_agent_thread(Thread& thread);

}  // namespace ijen::jvmti

struct ijen::AgentThread {
  StoredRef* exception_in_flight = nullptr;  // A weak root: it has been reported, and not yet caught.
  uint64_t next_sample = 0;                  // In bytes that it has allocated.
  int callback_depth = 0;                    // How many calls of agents it is in.
  bool is_reporting_allocation = false;
};
