// Address space. A page is zero and costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen {

enum class Protection : uint8_t { None, Read, ReadWrite, ReadWriteExecute };

// Each gives null if the system refuses.
uint8_t* map_memory(size_t size, Protection protection = Protection::ReadWrite);
// errno is EEXIST if something else is there.
uint8_t* map_memory_at(uintptr_t address, size_t size, Protection protection);
// As high as it fits between the two addresses, aligned to 2 MiB.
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
// Asks for whole pages in one call, which is cheaper than a fault for each. Old kernels ignore it.
void populate_memory(void* start, size_t size);
// Of the pages that the range meets, from its end down to the first that is not mapped.
size_t resident_bytes(const void* start, size_t size);

}  // namespace ijen
