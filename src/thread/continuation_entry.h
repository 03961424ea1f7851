// The frame of Continuation.enterSpecial, on top of which a continuation runs. From the oldest frame to the newest:
//
//   the carrier's frames
//   the entry: its three arguments, as in any native method's frame, and then this record
//   the continuation's frames
//
// A continuation that goes on after a yield gets only its newest frames back, and the others stay *frozen* in the heap
// (thread/stack_chunk.h). Its oldest frame on the stack then returns to the entry's *thaw barrier*, which brings more.
#pragma once

#include <cstdint>

#include "code/frame_layout.h"
#include "object/ref.h"

namespace ijen {

struct ContinuationEntry {
  static constexpr FrameSlot kContinuationSlot{0}, kIsResumedSlot{1}, kIsVirtualThreadSlot{2};
  static constexpr int kArgumentCount = 3;
  // From the base to the stack pointer, which is where this record is.
  static constexpr int kFrameSize = 96;

  ContinuationEntry* outer;
  StoredRef* handles;  // The top of the thread's handles. A yield leaves C++ frames without closing their scopes.
  uint32_t outer_pin_count;
  uint32_t outer_lock_floor;
  uint32_t lock_count;       // How many entries of the lock stack are not the continuation's.
  uint32_t thaw_room;        // In bytes. No thaw brings more than this.
  uint32_t frames_per_thaw;  // It grows while the continuation keeps returning.

  static ContinuationEntry& in_frame(uint8_t* base) { return *reinterpret_cast<ContinuationEntry*>(base - kFrameSize); }
  uint8_t* base() const { return const_cast<uint8_t*>(reinterpret_cast<const uint8_t*>(this)) + kFrameSize; }

  // The base of the continuation's oldest frame on the stack. Its return address lies between that and this record.
  uint64_t* oldest_base() const { return reinterpret_cast<uint64_t*>(base() - kFrameSize) - 2; }

  const StoredRef& continuation() const { return argument<StoredRef>(kContinuationSlot); }
  bool is_resumed() const { return argument<int32_t>(kIsResumedSlot) != 0; }
  bool is_virtual_thread() const { return argument<int32_t>(kIsVirtualThreadSlot) != 0; }

 private:
  template <class T>
  const T& argument(FrameSlot slot) const {
    return *reinterpret_cast<const T*>(base() + frame::slot_offset(slot));
  }
};

static_assert(ContinuationEntry::kFrameSize % frame::kAlignment == 0);
static_assert(sizeof(ContinuationEntry) - frame::slot_offset(ContinuationEntry::kIsVirtualThreadSlot) <=
              ContinuationEntry::kFrameSize);

}  // namespace ijen
