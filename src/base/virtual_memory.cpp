#include "base/virtual_memory.h"

#include <sys/mman.h>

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

uint8_t* map_memory_between(uintptr_t lowest, uintptr_t highest, size_t size, Protection protection) {
  constexpr size_t kStep = 32 * MiB;
  for (uintptr_t end = highest; end >= lowest + size && end >= kStep; end -= kStep) {
    const uintptr_t address = align_down(end - size, 2 * MiB);
    if (address < lowest) break;
    void* wanted = reinterpret_cast<void*>(address);
    void* start = mmap(wanted, size, bits_of(protection), kAnonymous | MAP_FIXED_NOREPLACE, -1, 0);
    if (start == wanted) return static_cast<uint8_t*>(start);
    if (start != MAP_FAILED) {
      munmap(start, size);  // Valgrind and old kernels take the address as a hint.
    } else if (errno == ENOMEM) {
      break;
    }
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
  madvise(reinterpret_cast<void*>(first_page), last_page - first_page, MADV_DONTNEED);
  std::memset(reinterpret_cast<void*>(last_page), 0, first + size - last_page);
}

}  // namespace ijen
