// The executable memory that generated code lives in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/function_ref.h"

namespace ijen::code_cache {

// Reserves ReservedCodeCacheSize; false if the system refuses.
bool initialize();

// Null if it is full. Hot code is kept together, so that it needs few pages and does not evict itself from the caches.
void* allocate(size_t size, bool is_hot = false);
void release(void* start, size_t size);
// Gives the pages that hold no code back to the system.
void trim();
// Puts each stretch of code that fills a huge page into one, which saves the processor entries of its TLB and takes no
// more memory. It may take a millisecond.
void move_to_huge_pages();

// The start of the allocation that holds `address`; null if the address is outside the cache.
void* allocation_containing(const void* address);
// The start of each allocation, and also of some that have been released.
void for_each_possible_allocation(FunctionRef<void(const void*)> visit);
// Whether the address is in a part of the cache that has ever held code.
bool is_readable(const void* address);

// The boot image's code: that of the VM which made it. It is never freed, and does not count as used.
struct Contents {
  std::span<const uint8_t> code;
  std::span<const uint8_t> index;  // For allocation_containing().
};
Contents contents();
void add_imaged(Contents imaged);

size_t used();
size_t committed();
size_t capacity();

}  // namespace ijen::code_cache
