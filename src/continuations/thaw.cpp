#include "continuations/thaw.h"

#include "code/shared_code.h"
#include "continuations/monitor_waits.h"
#include "object/observer.h"
#include "thread/continuation_entry.h"
#include "thread/stack_chunk.h"

namespace ijen::continuations {
namespace {

constexpr uint32_t kFirstFramesPerThaw = 2;
// One frame is thawed even if it is larger.
constexpr uint32_t kMostWordsPerThaw = 256;

// A debugger changes frames in place, so for it they all come back at once.
bool thaws_everything() { return code_is_debuggable; }

// Takes records off the top of a chunk.
class Popper {
 public:
  explicit Popper(StackChunk chunk)
      : chunk_(chunk),
        height_(chunk.top()),
        record_(chunk.record_at(height_)),
        references_(chunk.references()->data()),
        top_(references_ + chunk.reference_count()) {}

  const uint64_t* record() const { return record_; }
  RecordHeader header() const { return RecordHeader::of(record_); }

  // Gives its references to `copy`, which has its other words already.
  void pop_to(uint64_t* copy) {
    const RecordHeader popped = header();
    restore_references(copy, popped, top_);
    top_ -= popped.reference_count;
    record_ += popped.words;
    height_ -= popped.words;
  }

  void finish() const {
    const size_t count = references_ + chunk_.reference_count() - top_;
    barrier::will_overwrite(top_, count);
    for (StoredRef& popped : std::span(top_, count)) barrier::clear_weak(&popped);
    chunk_.set_top(height_, top_ - references_);
  }

 private:
  StackChunk chunk_;
  uint32_t height_;
  const uint64_t* record_;
  StoredRef* references_;
  StoredRef* top_;
};

StackChunk newest_full_chunk(Ref<> continuation) {
  const StackChunk tail = StackChunk::tail_of(continuation);
  if (!tail.is_empty()) return tail;
  known::Continuation_tail.set(continuation, tail.parent().object());
  return tail.parent();
}

// They all come back, also those of frames that stay frozen, since the thread holds them all.
void thaw_locks(LockStack& locks, StackChunk chunk) {
  Popper popper(chunk);
  const uint32_t below = locks.size();
  for (uint32_t word = 1; word < popper.header().words; ++word) locks.push({});
  auto* const copy = reinterpret_cast<uint64_t*>(locks.base + below);
  std::copy_n(popper.record() + 1, popper.header().words - 1, copy + 1);
  popper.pop_to(copy);
  popper.finish();
}

// Those of the frames that are now on the stack, which are the newest.
void name_lock_frames_by_address(const LockStack& locks, const ContinuationEntry& entry, uint32_t height_below) {
  const uint32_t oldest_frozen_id = LockEntry::id_of_frozen_frame(height_below);
  for (LockEntry& lock : locks.newest_first()) {
    if ((lock.frame & LockEntry::kFrozen) == 0 || lock.frame < oldest_frozen_id) break;
    const uint32_t bytes_above_oldest = lock.frame_id() - oldest_frozen_id;
    lock.frame =
        LockEntry::id_of_frame_at(entry.oldest_base()) - bytes_above_oldest + (lock.frame & LockEntry::kRecursive);
  }
}

// Gives the height down to which the chunk is to be thawed.
uint32_t choose_frames(StackChunk chunk, uint32_t most_frames) {
  const uint32_t top = chunk.top(), bottom = chunk.bottom();
  const uint64_t* newest = chunk.record_at(top);
  uint32_t words = RecordHeader::of(newest).words;
  for (uint32_t frames = 1; frames < most_frames && top - words != bottom; ++frames) {
    const uint32_t next = RecordHeader::of(newest + words).words;
    if (words + next > kMostWordsPerThaw) break;
    words += next;
  }
  return top - words;
}

// Copies the frames down to that height, so that the oldest one's base is at `end`, and links each to its base.
void copy_frames(Ref<> continuation, uint32_t height_below, uint64_t* start, const uint64_t* end) {
  uint64_t* copy = start;
  while (copy != end) {
    const StackChunk chunk = newest_full_chunk(continuation);
    const uint64_t* chunk_end = copy + (chunk.top() - std::max(chunk.bottom(), height_below));
    Popper popper(chunk);
    std::copy_n(popper.record(), chunk_end - copy, copy);
    while (copy != chunk_end) {
      uint64_t* base = copy + popper.header().words;
      popper.pop_to(copy);
      *std::exchange(copy, base) = reinterpret_cast<uintptr_t>(base);
    }
    popper.finish();
  }
}

// Gives where the newest frame stands.
Anchor thaw_frames(Thread& thread, ContinuationEntry& entry) {
  const StackChunk chunk = newest_full_chunk(entry.continuation());
  if (RecordHeader::of(chunk.record_at(chunk.top())).holds_locks) thaw_locks(thread.java.locks, chunk);

  entry.frames_per_thaw = std::clamp(2 * entry.frames_per_thaw, kFirstFramesPerThaw, kMostWordsPerThaw);
  const uint32_t height_below = thaws_everything() ? 0 : choose_frames(chunk, entry.frames_per_thaw);
  const RecordHeader newest = RecordHeader::of(chunk.record_at(chunk.top()));
  uint64_t* const oldest_base = entry.oldest_base();
  uint64_t* const start = oldest_base - (chunk.top() - height_below);
  copy_frames(entry.continuation(), height_below, start, oldest_base);

  oldest_base[0] = reinterpret_cast<uintptr_t>(entry.base());
  oldest_base[1] =
      reinterpret_cast<uintptr_t>(height_below == 0 ? shared_entries.continuation_end : shared_entries.thaw_barrier);
  // Any other continuation carries no monitors. The frozen entries are then those of a virtual thread around it.
  if (entry.is_virtual_thread()) name_lock_frames_by_address(thread.java.locks, entry, height_below);
  return {reinterpret_cast<uint8_t*>(start + newest.words),
          reinterpret_cast<const uint8_t**>(start + 1 + newest.saved_words)};
}

}  // namespace

uint32_t room_to_thaw(Ref<> continuation) {
  const StackChunk tail = StackChunk::tail_of(continuation);
  const uint32_t words = thaws_everything() ? tail.top() : std::max(tail.largest_record(), kMostWordsPerThaw);
  constexpr uint32_t kLinkWords = 2;  // The oldest frame's return address, and its caller's base.
  return align_up((words + kLinkWords) * sizeof(uint64_t), frame::kAlignment);
}

void thaw(Thread& thread, Value result, Resumption& resumption) {
  ContinuationEntry& entry = *thread.java.continuation;
  thread.anchor = thaw_frames(thread, entry);
  if (thread.has_exception()) {
    resumption = throwing_at(thread.anchor);
  } else if (known::Continuation_preempted.get(entry.continuation())) {
    resumption = go_on_with_monitor(thread);
  } else {
    resumption = returning_to(thread.anchor, result);
  }
}

}  // namespace ijen::continuations
