// Address space. A page is zero and costs nothing until it is touched.
#pragma once

#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace ijen {

// The kernel says what it is, since some processors offer several sizes.
inline size_t page_size() { return getpagesize(); }
// What one page of a page table covers, and so what a single entry of the next level can stand for.
inline size_t huge_page_size() { return page_size() / sizeof(void*) * page_size(); }

enum class Protection : uint8_t { None, Read, ReadWrite, ReadWriteExecute };

// Each gives null if the system refuses.
uint8_t* map_memory(size_t size, Protection protection = Protection::ReadWrite);
// errno is EEXIST if something else is there.
uint8_t* map_memory_at(uintptr_t address, size_t size, Protection protection);
// As high as it fits between the two addresses, aligned to a huge page.
uint8_t* map_memory_between(uintptr_t lowest, uintptr_t highest, size_t size, Protection protection);

void unmap_memory(void* start, size_t size);
// Only writable memory counts against `ulimit -d`, so making it so can fail.
[[nodiscard]] bool protect_memory(void* start, size_t size, Protection protection);
// Makes the range zero, and gives its whole pages back to the system.
void discard_memory(void* start, size_t size);
// Only gives back its whole pages. False if the system keeps them, with their contents.
bool discard_pages(void* start, size_t size);
// Makes the range resident, and may change its contents.
void touch_memory(void* start, size_t size);
// The same for whole pages that other threads may be using, whose contents stay.
void touch_pages_in_use(void* start, size_t size);
// Asks for whole pages in one call, which is cheaper than a fault for each. Old kernels ignore it.
void populate_memory(void* start, size_t size);
// Of the pages that the range meets, from its end down to the first that is not mapped.
size_t resident_bytes(const void* start, size_t size);

// Addresses that are used from their start. Only as many as have been asked for are writable, and so count against
// `ulimit -d` and become resident under mlockall. Its user keeps threads apart.
class CommittedPrefix {
 public:
  constexpr CommittedPrefix() = default;
  // The range is mapped, with no rights yet.
  CommittedPrefix(uint8_t* start, size_t capacity, Protection protection)
      : start_(start), capacity_(capacity), protection_(protection) {}

  // Makes the first `size` bytes usable. False if there are not so many, or the system refuses.
  [[nodiscard]] bool extend_to(size_t size);

 private:
  uint8_t* start_ = nullptr;
  size_t capacity_ = 0;
  size_t committed_ = 0;
  Protection protection_ = Protection::None;
};

}  // namespace ijen
