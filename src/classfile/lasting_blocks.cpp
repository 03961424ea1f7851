#include "classfile/lasting_blocks.h"

#include "base/mutex.h"
#include "base/spare_memory.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

// It also bounds what failed definitions can leave behind.
constexpr size_t kLastingCapacity = 96 * MiB;
constexpr size_t kLastingBatch = 128 * KiB;

class LastingSpace {
 public:
  void* allocate(size_t size) {
    size = align_up(size, alignof(std::max_align_t));
    const Locked locked(mutex_);
    if (!std::exchange(has_tried_, true)) reserve();
    if (!committed_.extend_to(top_ + size)) return nullptr;
    latest_ = std::exchange(top_, top_ + size);
    if (top_ > populated_) {
      const size_t end = align_up(top_, kLastingBatch);
      populate_memory(start_ + populated_, end - populated_);
      populated_ = end;
    }
    return start_ + latest_;
  }

  bool free(const void* block) {
    const Locked locked(mutex_);
    const size_t offset = reinterpret_cast<uintptr_t>(block) - reinterpret_cast<uintptr_t>(start_);
    if (start_ == nullptr || offset >= kLastingCapacity) return false;
    if (offset == latest_) top_ = latest_;
    return true;
  }

 private:
  void reserve() {
    // Where addresses are limited, malloc makes better use of them.
    if (address_space_limit()) return;
    start_ = map_memory(kLastingCapacity, Protection::None);
    if (start_ != nullptr) committed_ = {start_, kLastingCapacity, Protection::ReadWrite};
  }

  Mutex<LockRank::Leaf> mutex_;
  uint8_t* start_ = nullptr;
  CommittedPrefix committed_;
  bool has_tried_ = false;
  size_t top_ = 0;
  size_t latest_ = 0;
  size_t populated_ = kLastingBatch;  // A small program pays only for what it touches.
};

constinit LastingSpace lasting_space;

}  // namespace

void* allocate_lasting_block(size_t size) { return lasting_space.allocate(size); }
bool free_lasting_block(const void* block) { return block != nullptr && lasting_space.free(block); }

OwnedClassFile make_lasting(OwnedClassFile file) {
  void* block = allocate_lasting_block(file->block_size());
  if (block == nullptr) return file;
  std::memcpy(block, static_cast<const void*>(file.get()), file->block_size());
  return OwnedClassFile(static_cast<const ClassFile*>(block));
}

}  // namespace ijen
