// Address space. A page is zero and costs nothing until it is touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ijen {

enum class Protection : uint8_t { None, ReadWrite, ReadWriteExecute };

// Each gives null if the system refuses.
uint8_t* map_memory(size_t size, Protection protection = Protection::ReadWrite);
// As high as it fits between the two addresses, aligned to 2 MiB.
uint8_t* map_memory_between(uintptr_t lowest, uintptr_t highest, size_t size, Protection protection);

void unmap_memory(void* start, size_t size);
bool protect_memory(void* start, size_t size, Protection protection);
// Makes the range zero, and gives its whole pages back to the system.
void discard_memory(void* start, size_t size);

}  // namespace ijen
