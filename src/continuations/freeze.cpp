#include "continuations/freeze.h"

#include "continuations/entering.h"
#include "deoptimization/edits.h"
#include "runtime/allocation.h"
#include "runtime/exceptions.h"
#include "thread/safepoint_counts.h"

namespace ijen::continuations {
namespace {

// A height in bytes must fit a LockEntry.
constexpr uint32_t kMostHeight = UINT32_MAX / sizeof(uint64_t) - RecordHeader::kMostWords;

bool has_cpp_frames(Anchor anchor, const ContinuationEntry& entry) {
  while (anchor.frame != entry.base()) {
    const JavaFrame frame = JavaFrame::at(anchor);
    if (frame.code().kind() == CodeKind::CallStub) return true;
    anchor = frame.caller_anchor();
  }
  return false;
}

// What a debugger has done to an optimized frame is kept under the frame's address, until it is deoptimized.
bool has_edited_frames(const Thread& thread, const ContinuationEntry& entry) {
  const DebuggerEdits* edits = thread.java.debug.edits;
  return edits != nullptr && std::ranges::any_of(edits->frames, [&](const DebuggerEdits::Frame& frame) {
           return frame.base < entry.base();
         });
}

// For all but frames. Only a virtual thread can take its monitors along, and only if the JDK expects that.
Pinned why_state_pins(const ContinuationEntry& entry, uint32_t pin_count, uint32_t lock_count) {
  if (pin_count != 0) return Pinned::CriticalSection;
  const bool can_carry_locks = entry.is_virtual_thread() && known::monitors_unmount();
  const uint32_t most_locks = can_carry_locks ? RecordHeader::kMostWords - 1 : 0;
  return lock_count - entry.lock_count > most_locks ? Pinned::Monitor : Pinned::No;
}

Throws<Ref<>> new_chunk(Thread& thread, uint32_t word_count, uint32_t reference_count) {
  Class& array_class = *loaded_class(KnownClass::Object)->array_class;
  const Handle<> chunk = make_handle(thread, TRY(new_instance(thread, *loaded_class(KnownClass::StackChunk))));
  const Ref<Array> references = TRY(new_array(thread, array_class, static_cast<int32_t>(reference_count)));
  known::StackChunk_references.set(chunk, references.as<ObjectArray>());
  const Ref<Array> words = TRY(new_primitive_array(thread, BasicType::Long, static_cast<int32_t>(word_count)));
  known::StackChunk_words.set(chunk, words.as<LongArray>());
  return chunk.get();
}

bool is_fit_for(StackChunk chunk, uint32_t word_count, uint32_t reference_count) {
  // A thread that was deep once should not hold on to that much for ever.
  constexpr uint32_t kMostWastedFactor = 4, kAlwaysKept = 256;
  if (chunk.is_empty() && chunk.capacity() > kMostWastedFactor * word_count + kAlwaysKept) return false;
  return chunk.used_words() + word_count <= chunk.capacity() &&
         chunk.reference_count() + reference_count <= static_cast<uint32_t>(chunk.references()->length());
}

// Puts it on top of the continuation's other chunks, in place of one that is empty.
void push_chunk(Ref<> continuation, Ref<> chunk) {
  if (const StackChunk tail = StackChunk::tail_of(continuation)) {
    known::StackChunk_parent.set(chunk, tail.is_empty() ? tail.parent().object() : tail.object());
    known::StackChunk_bottom_height.set(chunk, static_cast<int32_t>(tail.top()));
    known::StackChunk_largest_record.set(chunk, tail.largest_record());
  }
  known::Continuation_tail.set(continuation, chunk);
}

}  // namespace

Pinned why_pinned(const Thread& thread, Ref<> scope) {
  uint32_t pin_count = thread.java.pin_count;
  for (const ContinuationEntry* entry = thread.java.continuation; entry != nullptr; entry = entry->outer) {
    const Pinned pinned = why_state_pins(*entry, pin_count, thread.java.locks.size());
    if (pinned != Pinned::No) return pinned;
    if (has_cpp_frames(thread.anchor, *entry)) return Pinned::NativeFrame;
    if (known::Continuation_scope.get(entry->continuation()) == scope) break;
    pin_count = entry->outer_pin_count;
  }
  return Pinned::No;
}

Throws<Pinned> yield(Thread& thread) {
  {
    Freezer freezer(thread, anchor_above(thread.anchor.frame), 0);
    const Pinned pinned = TRY(freezer.prepare());
    if (pinned != Pinned::No) return pinned;
    freezer.commit();
  }
  return_to_carrier(thread);
}

Throws<Pinned> Freezer::prepare() {
  const Pinned pinned = why_state_pins(entry_, thread_.java.pin_count, thread_.java.locks.size());
  if (pinned != Pinned::No) return pinned;
  if (has_edited_frames(thread_, entry_)) return Pinned::NativeFrame;

  // What it finds is good only until a safepoint, and making room may take one.
  for (;;) {
    const uint64_t safepoints = safepoint_counts.count.load(std::memory_order_relaxed);
    if (TRY(find_frames()) != Pinned::No) return Pinned::NativeFrame;
    TRY(make_room());
    if (safepoints == safepoint_counts.count.load(std::memory_order_relaxed)) return Pinned::No;
  }
}

Throws<Pinned> Freezer::find_frames() {
  records_.clear();
  slots_.clear();
  int saved_words = saved_words_;
  for (Anchor anchor = newest_; anchor.frame != entry_.base(); anchor = anchor_above(anchor.frame)) {
    const FrameShape* shape = TRY(shape_of(thread_, anchor));
    if (shape == nullptr) return Pinned::NativeFrame;
    add_frame(anchor, std::exchange(saved_words, 0), *shape);
  }
  word_count_ = static_cast<uint32_t>(entry_.oldest_base() - records_[0].start);
  return Pinned::No;
}

void Freezer::add_frame(Anchor anchor, int saved_words, const FrameShape& shape) {
  auto* const base = reinterpret_cast<uint64_t*>(anchor.frame);
  for (const int32_t place : shape.dead_references) *reinterpret_cast<StoredRef*>(base - place) = nullptr;
  for (const int32_t place : shape.references) {
    const auto* slot = reinterpret_cast<const StoredRef*>(base - place);
    if (*slot) slots_.push_back(slot);
  }

  const uint64_t* start = reinterpret_cast<const uint64_t*>(anchor.return_address) - saved_words - 1;
  const auto words = static_cast<uint32_t>(base - start);
  records_.push_back({start, words, static_cast<uint32_t>(slots_.size()), shape.keeper});
  largest_record_ = std::max(largest_record_, words);
}

Throws<> Freezer::make_room() {
  const uint32_t lock_count = thread_.java.locks.size() - entry_.lock_count;
  uint32_t word_count = word_count_ + (lock_count != 0 ? 1 + lock_count : 0);
  auto reference_count = static_cast<uint32_t>(slots_.size() + records_.size() + lock_count);

  if (chunk_ && is_fit_for(StackChunk(chunk_), word_count, reference_count)) return {};
  if (const StackChunk tail = StackChunk::tail_of(entry_.continuation())) {
    if (tail.top() + word_count > kMostHeight) return raise_stack_overflow(thread_);
    if (!chunk_ && is_fit_for(tail, word_count, reference_count)) return {};
    // The first chunk fits exactly, since most threads yield only once. One that yields often gets some slack.
    word_count += word_count / 4;
    reference_count += reference_count / 4;
  }
  chunk_ = make_handle(thread_, TRY(new_chunk(thread_, word_count, reference_count)));
  return {};
}

void Freezer::name_lock_frames_by_height(uint32_t height_below) const {
  const uint32_t oldest_id = LockEntry::id_of_frame_at(entry_.oldest_base());
  for (LockEntry& lock : thread_.java.locks.oldest_first()) {
    if (lock.frame_id() == LockEntry::kNoFrame || (lock.frame & LockEntry::kFrozen) != 0) continue;
    const uint32_t height = height_below + (oldest_id - lock.frame_id()) / sizeof(uint64_t);
    lock.frame = LockEntry::id_of_frozen_frame(height) + (lock.frame & LockEntry::kRecursive);
  }
}

// Gives the number of the word at which their list starts.
uint32_t Freezer::move_references(const Record& record, size_t first_slot, uint64_t* copy, StoredRef*& top) const {
  if (record.keeper) *top++ = record.keeper;
  uint32_t first = 0;
  for (size_t i = first_slot; i < record.slots_end; ++i) {
    const auto word = static_cast<uint32_t>(reinterpret_cast<const uint64_t*>(slots_[i]) - record.start);
    *top++ = *slots_[i];
    *reinterpret_cast<uint32_t*>(copy + word) = std::exchange(first, word);
  }
  return first;
}

void Freezer::commit() {
  if (chunk_) push_chunk(entry_.continuation(), chunk_);
  const StackChunk chunk = StackChunk::tail_of(entry_.continuation());
  uint32_t height = chunk.top();
  StoredRef* const references = chunk.references()->data();
  StoredRef* const old_top = references + chunk.reference_count();
  StoredRef* top = old_top;
  uint64_t* copy = chunk.record_at(height);

  auto push = [&](size_t number, uint32_t saved_words) {
    const Record& record = records_[number];
    height += record.words;
    copy -= record.words;
    const StoredRef* below = top;
    const uint32_t first = move_references(record, number != 0 ? records_[number - 1].slots_end : 0, copy, top);
    const auto count = static_cast<uint32_t>(top - below);
    *copy = std::bit_cast<uint64_t>(RecordHeader{record.words, first, count, saved_words, !record.keeper});
  };
  std::copy_n(records_[0].start, word_count_, copy - word_count_);
  for (size_t number = records_.size(); number-- > 0;) push(number, number == 0 ? saved_words_ : 0);
  if (thread_.java.locks.size() != entry_.lock_count) {
    name_lock_frames_by_height(chunk.top());
    add_locks();
    const Record& locks = records_[records_.size() - 1];
    std::copy_n(locks.start, locks.words, copy - locks.words);
    push(records_.size() - 1, 0);
  }

  // These elements were null, so a snapshot loses nothing.
  barrier::wrote_range(old_top, (top - old_top) * sizeof(StoredRef));
  chunk.set_top(height, top - references);
  if (largest_record_ > chunk.largest_record()) known::StackChunk_largest_record.set(chunk.object(), largest_record_);
}

// The entries stay readable where they are, above the lock stack's new top.
void Freezer::add_locks() {
  static_assert(sizeof(LockEntry) == sizeof(uint64_t) && offsetof(LockEntry, object) == 0);
  LockStack& locks = thread_.java.locks;
  const std::span<const LockEntry> own = locks.oldest_first();
  for (const LockEntry& lock : own) slots_.push_back(&lock.object);
  locks.top -= own.size();
  records_.push_back({reinterpret_cast<const uint64_t*>(locks.top), static_cast<uint32_t>(1 + own.size()),
                      static_cast<uint32_t>(slots_.size()), nullptr});
}

}  // namespace ijen::continuations
