#include "base/spare_memory.h"

#include <malloc.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include "base/bits.h"
#include "base/fatal.h"
#include "base/os.h"
#include "base/virtual_memory.h"

namespace ijen {
namespace {

// It is given up a part at a time, so that native code cannot take it all at once. malloc asks the system for up to
// 1 MiB, however little it was asked for.
constexpr size_t kSparePartSize = 2 * MiB;
constexpr size_t kSpareParts = 4;
constexpr size_t kSystemMargin = 8 * MiB, kLastMargin = 2 * MiB;
// So much may be granted on the strength of one trial.
constexpr int64_t kBytesPerTrial = 256 * KiB;

constinit std::atomic<uint8_t*> spare_parts[kSpareParts] = {};
constinit std::atomic<bool> owes_spare_parts = false;
constinit std::atomic<int64_t> left_of_last_trial = 0;
constinit std::atomic<int64_t> left_in_malloc = 0;

std::optional<size_t> soft_limit(int resource) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return limit.rlim_cur;
}

bool is_limited() {
  static const bool has_limit = soft_limit(RLIMIT_AS) || soft_limit(RLIMIT_DATA);
  return has_limit;
}

// Only the kernel knows what it counts against each limit.
bool can_map(size_t size) {
  uint8_t* trial = map_memory(size);
  if (trial != nullptr) unmap_memory(trial, size);
  return trial != nullptr;
}

// Whether its free blocks have so much, and the margin.
bool malloc_keeps(size_t size, size_t margin) {
  if (size >= INT64_MAX / 2) return false;
  const auto wanted = static_cast<int64_t>(size);
  if (left_in_malloc >= wanted && (left_in_malloc -= wanted) >= 0) return true;
  // This walks all of them, so half of what it finds is granted without another look.
  const int64_t left = static_cast<int64_t>(mallinfo2().fordblks) - static_cast<int64_t>(margin) - wanted;
  left_in_malloc = left / 2;
  return left >= 0;
}

bool regain_spare_parts() {
  if (!owes_spare_parts || !owes_spare_parts.exchange(false)) return true;
  for (std::atomic<uint8_t*>& part : spare_parts) {
    if (part != nullptr) continue;
    uint8_t* memory = map_memory(kSparePartSize);
    if (memory == nullptr) {
      owes_spare_parts = true;
      return false;
    }
    if (uint8_t* of_other_thread = part.exchange(memory)) unmap_memory(of_other_thread, kSparePartSize);
  }
  return true;
}

// Each arena takes 64 MiB of addresses, and glibc would make eight for each processor.
void limit_arenas_of_malloc() {
  constexpr size_t kAddressesForAnArena = 1 * GiB, kMostArenas = 64;
  const size_t arenas = address_space_limit().value_or(SIZE_MAX) / kAddressesForAnArena;
  // NOLINTBEGIN(concurrency-mt-unsafe): mallopt takes malloc's lock.
  if (arenas > kMostArenas || std::getenv("MALLOC_ARENA_MAX") != nullptr || std::getenv("GLIBC_TUNABLES") != nullptr)
    return;
  mallopt(M_ARENA_MAX, std::max(static_cast<int>(arenas), 1));
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace

void keep_spare_memory() {
  limit_arenas_of_malloc();
  uint8_t* memory = map_memory(kSpareParts * kSparePartSize);
  owes_spare_parts = memory == nullptr;
  for (size_t i = 0; memory != nullptr && i < kSpareParts; ++i) spare_parts[i] = memory + i * kSparePartSize;
  // libjvm.so has a C++ library of its own, so the host's handler stays as it is.
  std::set_new_handler([] {
    if (!give_up_spare_memory()) exit_for_lack_of_memory("its own data");
  });
}

bool give_up_spare_memory() {
  for (std::atomic<uint8_t*>& part : spare_parts) {
    if (uint8_t* memory = part.exchange(nullptr)) {
      unmap_memory(memory, kSparePartSize);
      owes_spare_parts = true;
      return true;
    }
  }
  return false;
}

bool system_has_room_for(size_t size) {
  if (!regain_spare_parts()) return false;
  if (!is_limited()) return true;
  const bool is_small = size < kBytesPerTrial;
  if (is_small && (left_of_last_trial -= static_cast<int64_t>(size)) >= 0) return true;
  if (size > SIZE_MAX - kSystemMargin || !can_map(size + kSystemMargin)) return false;
  left_of_last_trial = kBytesPerTrial;
  return true;
}

bool malloc_has_room_for(size_t size) { return system_has_room_for(size) || malloc_keeps(size, kSystemMargin); }

bool system_has_last_room_for(size_t size) {
  return system_has_room_for(size) || can_map(size + kLastMargin) || malloc_keeps(size, kLastMargin);
}

bool system_has_room_to_commit(size_t size) {
  static const bool has_limit = soft_limit(RLIMIT_DATA).has_value();
  return !has_limit || system_has_room_for(size);
}

std::optional<size_t> address_space_limit() { return soft_limit(RLIMIT_AS); }

void exit_for_lack_of_memory(std::string_view purpose) {
  // In parts, since joining them would allocate.
  for (const std::string_view part :
       {std::string_view("There is insufficient memory for the Java Runtime Environment to continue: none for "),
        purpose, std::string_view(".\n")}) {
    write_fully(STDERR_FILENO, part);
  }
  exit_after_failure();
}

}  // namespace ijen
