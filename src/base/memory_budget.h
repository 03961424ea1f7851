// The memory that the whole process may use: -XX:MaxRAM, or the limits of its cgroup on memory and swap.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace ijen {

// False if there was no limit but the machine's when the VM started.
bool has_memory_budget();
// As it is now. Nothing if there is none.
std::optional<size_t> memory_budget();

// How much more the process can touch and still keep the margin from the budget, which there is. Negative if it has
// come closer than that. It reads the kernel's figures, which takes some microseconds.
int64_t room_in_budget();

// For what grows unchecked between two looks: the compiler's work, native libraries.
size_t budget_margin();

// Memory that has been granted and is about to be touched has no room for others. A negative size takes it back.
void promise_memory(int64_t size);

// What the kernel holds for the process, in bytes.
struct ProcessMemory {
  size_t anonymous = 0;
  size_t shared = 0;            // Mappings of tmpfs and the like, which the kernel cannot drop.
  size_t shared_of_others = 0;  // The part of that which another cgroup pays for.
  size_t of_files = 0;
  size_t swapped = 0;
  size_t in_kernel = 0;  // Page tables and the threads' kernel stacks.

  // All zero without /proc.
  static ProcessMemory now();
  static ProcessMemory from_status(std::string_view status);

  size_t resident() const { return anonymous + shared + of_files; }
  // Against the budget.
  size_t counted() const;
};

// The number in a line of /proc such as "Rss:   12 kB", if the line has that label.
std::optional<size_t> number_after(std::string_view label, std::string_view line);

}  // namespace ijen
