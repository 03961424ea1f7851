#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "base/bits.h"

namespace ijen {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

int bits_of(Protection protection) {
  constexpr int kBits[] = {PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE, PROT_READ | PROT_WRITE | PROT_EXEC};
  return kBits[static_cast<int>(protection)];
}

// It writes only where it must, so it makes no page resident, and the range may include pages that are only readable.
void zero_where_written(uintptr_t first, uintptr_t end) {
  while (first < end) {
    const uintptr_t next = std::min(align_up(first + 1, page_size()), end);
    auto* bytes = reinterpret_cast<uint8_t*>(first);
    const bool is_zero = bytes[0] == 0 && std::memcmp(bytes, bytes + 1, next - first - 1) == 0;
    if (!is_zero) std::memset(bytes, 0, next - first);
    first = next;
  }
}

}  // namespace

uint8_t* map_memory(size_t size, Protection protection) {
  void* start = mmap(nullptr, size, bits_of(protection), kAnonymous, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<uint8_t*>(start);
}

uint8_t* map_memory_at(uintptr_t address, size_t size, Protection protection) {
  void* wanted = reinterpret_cast<void*>(address);
  void* start = mmap(wanted, size, bits_of(protection), kAnonymous | MAP_FIXED_NOREPLACE, -1, 0);
  if (start == wanted) return static_cast<uint8_t*>(start);
  if (start != MAP_FAILED) {
    munmap(start, size);  // Valgrind and old kernels take the address as a hint.
    errno = EEXIST;
  }
  return nullptr;
}

uint8_t* map_memory_between(uintptr_t lowest, uintptr_t highest, size_t size, Protection protection) {
  constexpr size_t kStep = 32 * MiB;
  for (uintptr_t end = highest; end >= lowest + size && end >= kStep; end -= kStep) {
    const uintptr_t address = align_down(end - size, huge_page_size());
    if (address < lowest) break;
    if (uint8_t* start = map_memory_at(address, size, protection)) return start;
    if (errno != EEXIST) break;
  }
  return nullptr;
}

void unmap_memory(void* start, size_t size) { munmap(start, size); }

bool protect_memory(void* start, size_t size, Protection protection) {
  return mprotect(start, size, bits_of(protection)) == 0;
}

void discard_memory(void* start, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  const uintptr_t first_page = align_up(first, page_size());
  const uintptr_t last_page = align_down(first + size, page_size());
  if (first_page >= last_page || !discard_pages(start, size)) return zero_where_written(first, first + size);
  zero_where_written(first, first_page);
  zero_where_written(last_page, first + size);
}

bool discard_pages(void* start, size_t size) {
  constexpr int kDiscardLocked = 24;  // MADV_DONTNEED_LOCKED, of Linux 5.18. The usual advice fails after mlockall.
  const uintptr_t first_page = align_up(reinterpret_cast<uintptr_t>(start), page_size());
  const uintptr_t last_page = align_down(reinterpret_cast<uintptr_t>(start) + size, page_size());
  auto advise = [&](int advice) {
    return madvise(reinterpret_cast<void*>(first_page), last_page - first_page, advice) == 0;
  };
  return first_page >= last_page || advise(MADV_DONTNEED) || advise(kDiscardLocked);
}

void touch_memory(void* start, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  for (uintptr_t at = first; at < first + size; at = align_up(at + 1, page_size()))
    *reinterpret_cast<volatile uint8_t*>(at) = 0;
}

void touch_pages_in_use(void* start, size_t size) {
  populate_memory(start, size);
  for (size_t offset = 0; offset < size; offset += page_size())
    __atomic_fetch_add(static_cast<volatile uint8_t*>(start) + offset, 0, __ATOMIC_RELAXED);
}

void populate_memory(void* start, size_t size) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14.
  madvise(start, size, kPopulateWrite);
}

size_t resident_bytes(const void* start, size_t size) {
  const uintptr_t first_page = align_down(reinterpret_cast<uintptr_t>(start), page_size());
  size_t pages = 0;
  unsigned char states[64];
  for (uintptr_t end = align_up(reinterpret_cast<uintptr_t>(start) + size, page_size()); end > first_page;) {
    const size_t count = std::min(std::size(states), (end - first_page) / page_size());
    end -= count * page_size();
    if (mincore(reinterpret_cast<void*>(end), count * page_size(), states) != 0) break;
    pages += std::count_if(states, states + count, [](unsigned char state) { return (state & 1) != 0; });
  }
  return pages * page_size();
}

bool CommittedPrefix::extend_to(size_t size) {
  constexpr size_t kStep = 1 * MiB;
  if (size <= committed_) return true;
  if (size > capacity_) return false;
  const size_t end = std::min(align_up(size, kStep), capacity_);
  if (!protect_memory(start_ + committed_, end - committed_, protection_)) return false;
  committed_ = end;
  return true;
}

}  // namespace ijen
