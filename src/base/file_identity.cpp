#include "base/file_identity.h"

#include <elf.h>

#include <ctime>

#include "base/bits.h"
#include "base/fatal.h"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker's name for the file's header.
extern "C" const Elf64_Ehdr __ehdr_start;

namespace ijen {

std::optional<Digest> identity_of(const struct stat& status) {
  constexpr int64_t kSecond = 1'000'000'000;
  auto nanos = [](timespec time) { return time.tv_sec * kSecond + time.tv_nsec; };
  // The kernel's clock for files moves in ticks, and some file systems keep only even seconds.
  const int64_t tick = status.st_ctim.tv_nsec != 0 ? kSecond / 50 : 2 * kSecond;
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (nanos(now) - nanos(status.st_ctim) <= tick) return std::nullopt;
  const int64_t facts[] = {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
                           nanos(status.st_mtim), nanos(status.st_ctim)};
  return Digest::of({reinterpret_cast<const uint8_t*>(facts), sizeof facts});
}

Digest identity_of_vm() {
  const auto* base = reinterpret_cast<const uint8_t*>(&__ehdr_start);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(base + __ehdr_start.e_phoff), __ehdr_start.e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (segment.p_type != PT_NOTE) continue;
    for (size_t at = segment.p_offset; at < segment.p_offset + segment.p_filesz;) {
      const auto note = load_unaligned<Elf64_Nhdr>(base + at);
      const size_t body = at + sizeof note + align_up(note.n_namesz, 4);
      if (note.n_type == NT_GNU_BUILD_ID) return Digest::of({base + body, note.n_descsz});
      at = body + align_up(note.n_descsz, 4);
    }
  }
  fatal("the VM was linked without --build-id");
}

}  // namespace ijen
