// Staying clear of the point where the system refuses memory, as it does under `ulimit -v` and `ulimit -d`.
//
// The VM's own small allocations cannot fail. So whatever takes much for the program asks here first, and is refused
// while a margin is still free. Native code asks nobody and can use that up, so the VM also holds a spare mapping. It
// gives that up when an allocation of its own fails, and refuses the program everything until it has it back.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace ijen {

// Maps the spare memory, and has `new` fall back on it. Under `ulimit -v` it also limits the arenas of malloc.
void keep_spare_memory();

// False if there was none left to give up.
bool give_up_spare_memory();

// Whether so much more could be mapped and leave the margin. Without a limit it makes no system call.
bool system_has_room_for(size_t size);
// The same for what comes from malloc, which keeps much of what is freed.
bool malloc_has_room_for(size_t size);
// That with a smaller margin, for what a program needs in order to handle an OutOfMemoryError.
bool system_has_last_room_for(size_t size);

// Whether so much memory that is mapped already could be made writable and leave the margin.
bool system_has_room_to_commit(size_t size);

// That of `ulimit -v`, if there is one.
std::optional<size_t> address_space_limit();

// For an allocation that cannot fail and has, with no spare memory left. The status is 1, as HotSpot's.
[[noreturn, gnu::cold]] void exit_for_lack_of_memory(std::string_view purpose);

// Tries `allocate` until it gives something, or ends the process.
template <class Allocate>
auto allocate_or_exit(std::string_view purpose, Allocate allocate) {
  for (;;) {
    if (auto memory = allocate()) return memory;
    if (!give_up_spare_memory()) exit_for_lack_of_memory(purpose);
  }
}

}  // namespace ijen
