// Where a frozen frame is, in terms that still hold after the collector has moved its chunk.
#pragma once

#include <vector>

#include "thread/stack_chunk.h"
#include "thread/thread.h"

namespace ijen {

class FrozenPlace {
 public:
  FrozenPlace() = default;
  // Of the continuation's newest frozen frame, or none. `continuation` is a root that outlives the walk.
  static FrozenPlace newest_of(const StoredRef* continuation);

  explicit operator bool() const { return continuation_ != nullptr; }
  const StoredRef* continuation() const { return continuation_; }
  // None after the oldest.
  FrozenPlace next() const;

  uint32_t height_of_base() const { return height_ - RecordHeader::of(record()).words; }
  // It points into the heap, so it is good until the next safepoint. Slots that hold references cannot be read.
  Anchor anchor() const { return anchor_in(record()); }
  // The same for a copy in `words`, where they can.
  Anchor copy_to(std::vector<uint64_t>& words) const;

 private:
  FrozenPlace(const StoredRef* continuation, StackChunk chunk, uint32_t height, uint32_t reference_count);

  static Anchor anchor_in(uint64_t* record);
  StackChunk chunk() const;
  uint64_t* record() const { return chunk().record_at(height_); }

  const StoredRef* continuation_ = nullptr;
  uint32_t height_ = 0;           // Of the record's top.
  uint32_t reference_count_ = 0;  // Of its chunk, up to and with this record.
  // Finding the chunk takes a search, so it is remembered until a safepoint may have moved it.
  mutable StoredRef chunk_;
  mutable uint32_t safepoint_count_ = 0;
};

}  // namespace ijen
