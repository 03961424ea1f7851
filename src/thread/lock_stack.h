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
  static constexpr uint32_t kNoFrame = 0;    // Taken by C++ or JNI code.

  StoredRef object;
  uint32_t frame;  // The low half of the Java frame's address plus kFrameTag, and perhaps kRecursive.

  uint32_t frame_id() const { return frame & ~kRecursive; }
};

// Generated code pushes and pops entries itself, as long as there is room.
struct LockStack {
  LockEntry* top = nullptr;   // The newest entry, or `base` if there is none.
  LockEntry* last = nullptr;  // The highest place that there is.
  LockEntry* base = nullptr;  // A sentinel that matches no object and no frame.

  struct NewestFirst {
    std::span<LockEntry> entries;
    auto begin() const { return entries.rbegin(); }
    auto end() const { return entries.rend(); }
  };

  void allocate();
  void free() const;

  bool is_empty() const { return top == base; }
  std::span<LockEntry> oldest_first() const { return {base + 1, top + 1}; }
  NewestFirst newest_first() const { return {oldest_first()}; }

  // These two may move the entries.
  void push(LockEntry entry);
  void insert_oldest(LockEntry entry);
};

}  // namespace ijen
