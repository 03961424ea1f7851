#include "thread/frozen_place.h"

#include "thread/safepoint_counts.h"

namespace ijen {
namespace {

uint32_t safepoints_so_far() { return static_cast<uint32_t>(safepoint_counts.count.load(std::memory_order_relaxed)); }

}  // namespace

FrozenPlace::FrozenPlace(const StoredRef* continuation, StackChunk chunk, uint32_t height, uint32_t reference_count)
    : continuation_(continuation),
      height_(height),
      reference_count_(reference_count),
      chunk_(chunk.object()),
      safepoint_count_(safepoints_so_far()) {}

FrozenPlace FrozenPlace::newest_of(const StoredRef* continuation) {
  StackChunk chunk = StackChunk::tail_of(barrier::load(continuation));
  if (chunk && chunk.is_empty()) chunk = chunk.parent();
  if (!chunk) return {};
  const FrozenPlace newest(continuation, chunk, chunk.top(), chunk.reference_count());
  return RecordHeader::of(newest.record()).holds_locks ? newest.next() : newest;
}

FrozenPlace FrozenPlace::next() const {
  const StackChunk own = chunk();
  const RecordHeader header = RecordHeader::of(own.record_at(height_));
  const uint32_t height = height_ - header.words;
  if (height == 0) return {};
  if (height != own.bottom()) return {continuation_, own, height, reference_count_ - header.reference_count};
  return {continuation_, own.parent(), height, own.parent().reference_count()};
}

Anchor FrozenPlace::copy_to(std::vector<uint64_t>& words) const {
  const uint64_t* original = record();
  const RecordHeader header = RecordHeader::of(original);
  words.assign(original, original + header.words);
  restore_references(words.data(), header, chunk().references()->data() + reference_count_);
  return anchor_in(words.data());
}

Anchor FrozenPlace::anchor_in(uint64_t* record) {
  const RecordHeader header = RecordHeader::of(record);
  return {reinterpret_cast<uint8_t*>(record + header.words),
          reinterpret_cast<const uint8_t**>(record + 1 + header.saved_words)};
}

StackChunk FrozenPlace::chunk() const {
  if (safepoint_count_ != safepoints_so_far()) {
    StackChunk found = StackChunk::tail_of(barrier::load(continuation_));
    while (found.bottom() >= height_) found = found.parent();
    chunk_ = found.object();
    safepoint_count_ = safepoints_so_far();
  }
  return StackChunk(chunk_);
}

}  // namespace ijen
