#include "base/virtual_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "base/bits.h"

namespace ijen {
namespace {

constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

int bits_of(Protection protection) {
  constexpr int kBits[] = {PROT_NONE, PROT_READ | PROT_WRITE, PROT_READ | PROT_WRITE | PROT_EXEC};
  return kBits[static_cast<int>(protection)];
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
  if (start != MAP_FAILED) munmap(start, size);  // Valgrind and old kernels take the address as a hint.
  return nullptr;
}

uint8_t* map_memory_between(uintptr_t lowest, uintptr_t highest, size_t size, Protection protection) {
  constexpr size_t kStep = 32 * MiB;
  for (uintptr_t end = highest; end >= lowest + size && end >= kStep; end -= kStep) {
    const uintptr_t address = align_down(end - size, 2 * MiB);
    if (address < lowest) break;
    errno = 0;
    if (uint8_t* start = map_memory_at(address, size, protection)) return start;
    if (errno == ENOMEM) break;
  }
  return nullptr;
}

void unmap_memory(void* start, size_t size) { munmap(start, size); }

bool protect_memory(void* start, size_t size, Protection protection) {
  return mprotect(start, size, bits_of(protection)) == 0;
}

void discard_memory(void* start, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  const uintptr_t first_page = align_up(first, kPageSize);
  const uintptr_t last_page = align_down(first + size, kPageSize);
  if (first_page >= last_page) {
    std::memset(start, 0, size);
    return;
  }
  std::memset(start, 0, first_page - first);
  discard_pages(start, size);
  std::memset(reinterpret_cast<void*>(last_page), 0, first + size - last_page);
}

void discard_pages(void* start, size_t size) {
  const uintptr_t first_page = align_up(reinterpret_cast<uintptr_t>(start), kPageSize);
  const uintptr_t last_page = align_down(reinterpret_cast<uintptr_t>(start) + size, kPageSize);
  if (first_page < last_page) madvise(reinterpret_cast<void*>(first_page), last_page - first_page, MADV_DONTNEED);
}

void touch_memory(void* start, size_t size) {
  const auto first = reinterpret_cast<uintptr_t>(start);
  for (uintptr_t at = first; at < first + size; at = align_up(at + 1, kPageSize))
    *reinterpret_cast<volatile uint8_t*>(at) = 0;
}

void populate_memory(void* start, size_t size) {
  constexpr int kPopulateWrite = 23;  // MADV_POPULATE_WRITE, of Linux 5.14.
  madvise(start, size, kPopulateWrite);
}

size_t resident_bytes(const void* start, size_t size) {
  const uintptr_t first_page = align_down(reinterpret_cast<uintptr_t>(start), kPageSize);
  size_t pages = 0;
  unsigned char states[64];
  for (uintptr_t end = align_up(reinterpret_cast<uintptr_t>(start) + size, kPageSize); end > first_page;) {
    const size_t count = std::min(std::size(states), (end - first_page) / kPageSize);
    end -= count * kPageSize;
    if (mincore(reinterpret_cast<void*>(end), count * kPageSize, states) != 0) break;
    pages += std::count_if(states, states + count, [](unsigned char state) { return (state & 1) != 0; });
  }
  return pages * kPageSize;
}

}  // namespace ijen
