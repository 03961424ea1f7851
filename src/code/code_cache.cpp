#include "code/code_cache.h"

#include <sys/mman.h>

#include <algorithm>

#include "base/bits.h"
#include "base/flags.h"
#include "base/free_runs.h"
#include "base/mutex.h"
#include "base/virtual_memory.h"

namespace ijen::code_cache {
namespace {

constexpr size_t kBlockSize = 64;
constexpr uint8_t kFarthestStep = 255;

Mutex<LockRank::CodeCache> mutex;
uint8_t* memory = nullptr;
constinit CommittedPrefix usable;
size_t block_count = 0;
size_t blocks_touched = 0;
size_t blocks_used = 0;
uintptr_t huge_pages_end = 0;
// For each block, how far to step back toward the first block of its allocation.
uint8_t* steps_back = nullptr;
FreeRuns* free_runs = nullptr;
// What is left of the run that is set aside for hot code.
constexpr size_t kBlocksInHotRun = 256 * KiB / kBlockSize;
size_t next_hot = 0;
size_t hot_left = 0;
constinit Contents from_image;

size_t blocks_for(size_t size) { return align_up(size, kBlockSize) / kBlockSize; }

// These three need the mutex.
void give_up_hot_run() {
  if (hot_left != 0) free_runs->add(next_hot, hot_left);
  hot_left = 0;
}

std::optional<size_t> take_blocks(size_t count) {
  if (const std::optional<size_t> freed = free_runs->take(count)) return freed;
  if (!usable.extend_to((blocks_touched + count) * kBlockSize)) return std::nullopt;
  blocks_touched += count;
  return blocks_touched - count;
}

std::optional<size_t> take_hot_blocks(size_t count) {
  if (count > hot_left) {
    give_up_hot_run();
    const size_t length = std::max(count, kBlocksInHotRun);
    const std::optional<size_t> run = take_blocks(length);
    if (!run) return std::nullopt;
    next_hot = *run;
    hot_left = length;
  }
  hot_left -= count;
  next_hot += count;
  return next_hot - count;
}

}  // namespace

bool initialize() {
  block_count = flags.ReservedCodeCacheSize / kBlockSize;
  const size_t size = block_count * kBlockSize;
  memory = map_memory(size, Protection::None);
  usable = {memory, size, Protection::ReadWriteExecute};
  steps_back = map_memory(block_count);
  free_runs = new FreeRuns;
  return memory != nullptr && steps_back != nullptr && usable.extend_to(kBlockSize);
}

void* allocate(size_t size, bool is_hot) {
  const size_t count = blocks_for(size);
  const Locked locked(mutex);
  std::optional<size_t> found = is_hot ? take_hot_blocks(count) : take_blocks(count);
  if (!found) {
    give_up_hot_run();
    found = take_blocks(count);
  }
  if (!found) return nullptr;
  const size_t first = *found;
  blocks_used += count;
  for (size_t i = 0; i < count; ++i) steps_back[first + i] = std::min<size_t>(i, kFarthestStep);
  return memory + first * kBlockSize;
}

void release(void* start, size_t size) {
  const Locked locked(mutex);
  blocks_used -= blocks_for(size);
  free_runs->add((static_cast<uint8_t*>(start) - memory) / kBlockSize, blocks_for(size));
}

void trim() {
  const Locked locked(mutex);
  for (const auto& [first, count] : free_runs->by_start())
    discard_pages(memory + first * kBlockSize, count * kBlockSize);
}

void move_to_huge_pages() {
  constexpr int kCollapse = 25;  // MADV_COLLAPSE, which kernels before 6.1 refuse.
  uintptr_t start = 0;
  uintptr_t end = 0;
  {
    const Locked locked(mutex);
    start = std::max(huge_pages_end, align_up(reinterpret_cast<uintptr_t>(memory), huge_page_size()));
    end = align_down(reinterpret_cast<uintptr_t>(memory) + committed(), huge_page_size());
    huge_pages_end = std::max(start, end);
  }
  if (start < end) madvise(reinterpret_cast<void*>(start), end - start, kCollapse);
}

void* allocation_containing(const void* address) {
  for (const Contents& area : {Contents{{memory, block_count * kBlockSize}, {steps_back, block_count}}, from_image}) {
    size_t block = (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(area.code.data())) / kBlockSize;
    if (block >= area.index.size()) continue;
    while (area.index[block] != 0) block -= area.index[block];
    return const_cast<uint8_t*>(area.code.data()) + block * kBlockSize;
  }
  return nullptr;
}

void for_each_possible_allocation(FunctionRef<void(const void*)> visit) {
  for (const Contents& area : {from_image, contents()}) {
    for (size_t block = 0; block < area.index.size(); ++block) {
      if (area.index[block] == 0) visit(area.code.data() + block * kBlockSize);
    }
  }
}

bool is_readable(const void* address) {
  auto is_in = [&](std::span<const uint8_t> code) {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(code.data()) < code.size();
  };
  return is_in(contents().code) || is_in(from_image.code);
}

Contents contents() { return {{memory, committed()}, {steps_back, blocks_touched}}; }
void add_imaged(Contents imaged) { from_image = imaged; }

size_t used() { return blocks_used * kBlockSize; }
size_t committed() { return blocks_touched * kBlockSize; }
size_t capacity() { return block_count * kBlockSize; }

}  // namespace ijen::code_cache
