// The monitors that a thread holds, in the order in which it took them. runtime/monitors.h has the model.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>

#include "object/ref.h"

namespace ijen {

// One acquisition of a monitor.
struct LockEntry {
  static constexpr uint32_t kRecursive = 1;  // An entry further down holds the same object.
  static constexpr uint32_t kFrameTag = 2;   // So that no frame is 0.
  static constexpr uint32_t kFrozen = 4;     // The frame is in the heap, and is named by its height there, in bytes.
  static constexpr uint32_t kNoFrame = 0;    // Taken by C++ or JNI code.

  StoredRef object;
  uint32_t frame;  // The low half of the Java frame's address plus kFrameTag, and perhaps kRecursive.

  uint32_t frame_id() const { return frame & ~kRecursive; }

  static uint32_t id_of_frame_at(const void* base) {
    return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(base)) + kFrameTag;
  }
  static uint32_t id_of_frozen_frame(uint32_t height) { return height * sizeof(uint64_t) + kFrameTag + kFrozen; }
};

// Generated code pushes and pops entries itself, as long as there is room.
struct LockStack {
  LockEntry* top = nullptr;   // The newest entry, or `base` if there is none.
  LockEntry* last = nullptr;  // The highest place that there is.
  LockEntry* base = nullptr;  // A sentinel that matches no object and no frame.
  // While a virtual thread is mounted, a second sentinel at this index parts its entries from its carrier's. Else 0.
  uint32_t floor = 0;
  // Remembers where contains() has seen objects far down. It is null until the first long search.
  mutable struct LockHints* hints = nullptr;

  struct NewestFirst {
    std::span<LockEntry> entries;
    auto begin() const { return entries.rbegin(); }
    auto end() const { return entries.rend(); }
  };

  void allocate();
  void free() const;

  // These four are about the current thread, which may be a virtual one.
  bool is_empty() const { return top == base + floor; }
  std::span<LockEntry> oldest_first() const { return {base + floor + 1, top + 1}; }
  NewestFirst newest_first() const { return {oldest_first()}; }
  bool contains(Ref<> object) const;
  // The carrier's too, and any sentinel between.
  std::span<LockEntry> all() const { return {base + 1, top + 1}; }
  uint32_t size() const { return static_cast<uint32_t>(top - base); }

  // These two may move the entries.
  void push(LockEntry entry);
  void insert_oldest(LockEntry entry);
};

}  // namespace ijen
