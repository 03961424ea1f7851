// One profile that the tool ijen is taking: the stacks that have come since the tool last fetched them.
#pragma once

#include <unordered_map>

#include "base/mutex.h"
#include "object/class.h"
#include "service/call_tree.h"
#include "thread/sampler.h"

namespace ijen::service {

class Profile final : public Profiler {
 public:
  enum class Event : uint8_t { ProcessorTime, WallTime, Allocation, LockWait };

  // The interval is in bytes for allocation, and otherwise in nanoseconds. Shorter waits for locks are left out.
  Profile(Event event, int64_t interval) : event_(event), interval_(interval) {}

  Event event() const { return event_; }

  // Both are safepoints. `self` is running; for the second it may also be null. False if the sampler cannot start.
  bool start(Thread& self);
  void stop(Thread* self);
  // Gives what has come since the last call.
  ProfileReport fetch(Thread& self);

  void take(const Sample& sample) override;
  // These three are about the current thread.
  void note_allocation(Thread& thread, const Class& klass);
  void note_wait(Thread& thread, const Class& lock, int64_t start);
  void note_ending(const Thread& thread);

 private:
  struct ProfiledThread {
    std::string name;
    uint64_t allocated_bytes = 0;  // At its last sample.
  };

  void look_at_threads(Thread& self);
  void add_other_threads(const std::vector<int32_t>& sampled_ids);
  void add_own_stack(Thread& thread, const Class& klass, int64_t weight);
  // These need the mutex.
  int64_t add_stack(int32_t os_id, std::span<const SampledFrame> frames, bool is_truncated);
  int64_t frame_of(const Method& method);
  int64_t add_remark(int64_t parent, const char* remark);

  const Event event_;
  const int64_t interval_;
  int64_t started_ = 0;  // An uptime_nanos(), as is the next.
  int64_t fetched_ = 0;
  std::unordered_map<int32_t, int64_t> used_nanos_;  // By each OS thread, at the last fetch.

  Mutex<LockRank::Leaf> mutex_;
  CallTree tree_;
  std::unordered_map<uint64_t, int64_t> method_frames_;  // By the method's address and the serial of its class.
  // A thread's frame gets its name at the fetch, since a sample may come when the heap cannot be read.
  std::unordered_map<int32_t, int64_t> thread_frames_;
  std::unordered_map<int32_t, ProfiledThread> threads_;
};

}  // namespace ijen::service
