// Memory outside the heap: keeping it within the budget (base/memory_budget.h), and giving it back.
//
// Whoever is about to take some for the program asks for a Grant. Small ones come out of an allowance, and the kernel's
// figures are read only when that is spent. If they leave no room, the thread gives back free memory, then collects and
// waits for the cleaners, and is refused only if that was not enough.
#pragma once

#include <string_view>

#include "thread/thread.h"

namespace ijen {

// What a program needs in order to handle an OutOfMemoryError, which is classes and stack, may use some of the margin.
enum class Need : uint8_t { Ordinary, Vital };

// Leave to touch `size` more bytes, which counts against the budget while it lasts. Always given if there is no budget,
// unless a limit of the system's is near (base/spare_memory.h).
class [[nodiscard]] Grant {
 public:
  // A refusal prints the breakdown, in which `purpose` ends the words "no room for".
  Grant(Thread& thread, size_t size, Need need, std::string_view purpose);
  ~Grant();
  Grant(const Grant&) = delete;
  Grant& operator=(const Grant&) = delete;

  explicit operator bool() const { return is_given_; }

 private:
  int64_t promised_ = 0;
  bool is_given_ = true;
};

// Before a mapping of that size. If a limit of the system's is near, it collects and waits for the cleaners.
void make_room_for_mapping(Thread& thread, size_t size);

// As malloc, realloc and free, for Unsafe.
void* allocate_direct_memory(Thread& thread, size_t size);
void* reallocate_direct_memory(Thread& thread, void* memory, size_t size);
void free_direct_memory(void* memory);
// What those hold now. 0 without a budget.
size_t direct_memory_bytes();

// At a poll in Java code: moves Thread::stack_mark if the stack has passed it.
Throws<> pay_for_stack(Thread& thread);

// Whether the budget, the system and metaspace can bear work that the VM could do without. It reads the kernel's
// figures.
bool has_room_for_optional_work();

// Returns to the system the free pages of malloc, metaspace and the code cache. It is a safepoint, and does not
// collect.
void give_back_native_memory(Thread& thread);

// Prints the breakdown on stderr, unless it has just been printed.
void report_exhausted_budget(Thread& thread, std::string_view purpose);

}  // namespace ijen
