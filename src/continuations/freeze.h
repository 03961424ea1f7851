// Moving a continuation's frames from the stack to the heap, in the form that thread/stack_chunk.h describes.
#pragma once

#include <fmt/format.h>

#include "continuations/frame_shapes.h"
#include "thread/continuation_entry.h"
#include "thread/handle.h"
#include "thread/stack_chunk.h"
#include "thread/stack_walk.h"

namespace ijen::continuations {

// Why a continuation cannot yield. The numbers are the JDK's.
enum class Pinned : int32_t { No = 0, CriticalSection = 2, NativeFrame = 3, Monitor = 4 };

// Of the running continuations up to the innermost one of that scope.
Pinned why_pinned(const Thread& thread, Ref<> scope);

// Continuation.doYield, whose frame is the thread's newest. It returns only if it cannot yield.
Throws<Pinned> yield(Thread& thread);

// It takes two steps, so that a thread can join a monitor's queue when it knows that it will be able to leave.
class Freezer {
 public:
  // The innermost continuation's frames, from the anchor on. A stub has saved so many words below that.
  Freezer(Thread& thread, Anchor newest, int saved_words)
      : thread_(thread), entry_(*thread.java.continuation), newest_(newest), saved_words_(saved_words) {}

  // Finds the frames' references and makes room in the heap. It changes nothing that the program could see.
  Throws<Pinned> prepare();
  // Copies the frames, and takes their monitors off the thread. It cannot fail, and reaches no safepoint.
  void commit();

 private:
  struct Record {
    const uint64_t* start;  // Where its header would be.
    uint32_t words;
    uint32_t slots_end;  // Its references are those of `slots_` from the previous record's end to here.
    StoredRef keeper;    // What keeps its code alive. Null for the record of the monitors.
  };

  Throws<Pinned> find_frames();
  void add_frame(Anchor anchor, int saved_words, const FrameShape& shape);
  void add_locks();
  Throws<> make_room();
  void name_lock_frames_by_height(uint32_t height_below) const;
  uint32_t move_references(const Record& record, size_t first_slot, uint64_t* copy, StoredRef*& top) const;

  Thread& thread_;
  const ContinuationEntry& entry_;
  Anchor newest_;
  int saved_words_;
  // Newest first. They need no allocation unless the stack is deep.
  fmt::basic_memory_buffer<Record, 32> records_;
  fmt::basic_memory_buffer<const StoredRef*, 128> slots_;
  uint32_t word_count_ = 0;
  uint32_t largest_record_ = 0;
  Handle<> chunk_;  // A new one, if the tail has no room.
};

}  // namespace ijen::continuations
