// What the recorder keeps for a thread.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "object/ref.h"

namespace ijen {

struct RecordedThread {
  // Java code writes its events here, with no lock. Those from `taken` to `committed` are whole, and wait for the
  // store.
  std::unique_ptr<char[]> buffer;
  size_t capacity = 0;
  char* taken = nullptr;
  std::atomic<char*> committed = nullptr;
  StoredRef* writer = nullptr;  // A root: the JDK's EventWriter, which has the buffer's addresses.
  // An epoch has begun, so an event that is half written may have ids of the one before.
  bool must_start_again = false;

  // The last thread, virtual or not, that this one has described as itself.
  int64_t described_id = 0;
  uint64_t described_in_epoch = 0;

  // Copies of what the platform thread's object says, for the sampler.
  std::atomic<int64_t> id = 0;
  std::atomic<bool> is_excluded = false;

  // Who has ended its last sleep on a monitor. The id is of no use in another epoch.
  struct Waker {
    int64_t id = 0;
    uint64_t epoch = 0;
  };
  Waker notifier, previous_owner;
  int64_t start_of_last_park = 0;

  std::optional<uint64_t> allocated_at_last_sample;  // In bytes.

  // Its processor time at the last look.
  struct Load {
    int64_t time = 0;  // A monotonic_nanos().
    int64_t nanos = 0;
    int64_t user_nanos = 0;
  };
  Load load;
};

}  // namespace ijen
