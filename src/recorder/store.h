// Where events and their constants wait in memory, until recording.cpp takes them away in batches.
//
// The VM's own events are few, so they are written straight in, under one lock. Those of Java code go to a buffer of
// their thread first. If the batches are not taken in time, events are dropped and counted, and nobody waits.
#pragma once

#include <unordered_set>

#include "base/mutex.h"
#include "recorder/constants.h"
#include "recorder/recorded_thread.h"

namespace ijen::recorder {

// A batch needs the constants of the earlier ones of its epoch.
struct Batch {
  std::string events;
  std::string pools;

  size_t size() const { return events.size() + pools.size(); }
};

// How much memory may be taken by what waits for the disk, or by a recording that has none.
inline constinit std::atomic<size_t> memory_size = 10 * MiB;
// It is raised, and those who wait on it are woken, once the store has a good batch.
inline constinit std::atomic<uint32_t> store_is_filling = 0;
// From 1. It changes only at a safepoint.
inline constinit std::atomic<uint64_t> epoch = 1;

// Holds the lock.
class [[nodiscard]] Store {
 public:
  Store();
  ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  Constants& constants() const { return contents_.constants; }
  // If not, an event would be dropped, and so its stack trace need not be kept.
  bool has_room() const;
  // For those of Java code's events. Such an event waits in its thread's buffer, and may find room later.
  bool has_room_for_constants() const;
  // At the start of an epoch.
  void describe_loaders() const;
  void add_event(const Type& type, FieldValues values, FieldValues first = {}) const;

  // It is made on first use. The thread is the current one, or cannot end meanwhile.
  RecordedThread& state_of(Thread& thread) const;
  void take_events_of(RecordedThread& state) const;
  std::unique_ptr<RecordedThread> forget(Thread& thread) const;
  const std::unordered_set<RecordedThread*>& threads() const { return contents_.threads; }

  // While it is closed, all events are dropped and none is counted.
  void set_open(bool is_open) const { contents_.is_open = is_open; }
  bool is_open() const { return contents_.is_open; }
  Batch take_batch() const;
  // In bytes, since the last call.
  size_t take_loss() const { return std::exchange(contents_.lost, 0); }

 private:
  struct Contents {
    bool is_open = false;
    std::string events;
    Constants constants;
    // These constants do not count as filling the store, or with many loaders each epoch would at once ask for the
    // next.
    size_t size_of_loaders = 0;
    size_t lost = 0;
    std::unordered_set<RecordedThread*> threads;
  };
  static Contents& contents();

  size_t size_of_constants() const { return contents_.constants.pending_size() - contents_.size_of_loaders; }
  size_t size() const { return contents_.events.size() + size_of_constants(); }
  void add_encoded(std::string_view events) const;

  Contents& contents_ = contents();
};

// The same, which takes the lock only the first time.
RecordedThread& state_of(Thread& thread);
// The id of the current thread, or of the virtual thread that it carries, which this epoch then has as a constant.
int64_t use_own_thread(Thread& thread);
bool is_excluded(const Thread& thread);

}  // namespace ijen::recorder
