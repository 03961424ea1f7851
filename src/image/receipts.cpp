#include "image/receipts.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/file_identity.h"
#include "cache/folder.h"

namespace ijen::image {
namespace {

int open_receipt(const Digest& subject, int mode) {
  const std::optional<std::string> folder = cache::trusted_folder(mode != O_RDONLY);
  if (!folder) return -1;
  const std::string path = fmt::format("{}/boot-{:016x}.receipt", *folder, subject.start());
  return open(path.c_str(), mode | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, cache::kPrivateMode);
}

bool has_receipt(const Digest& subject, const Digest& expected) {
  const int descriptor = open_receipt(subject, O_RDONLY);
  if (descriptor < 0) return false;
  Digest found;
  struct stat status = {};
  const bool is_read = fstat(descriptor, &status) == 0 && cache::is_trusted(status) &&
                       pread(descriptor, &found, sizeof found, 0) == sizeof found;
  close(descriptor);
  return is_read && found == expected;
}

// One that is torn or missing only means another check.
void write_receipt(const Digest& subject, const Digest& content) {
  const int descriptor = open_receipt(subject, O_WRONLY | O_CREAT);
  if (descriptor < 0) return;
  [[maybe_unused]] const ssize_t written = pwrite(descriptor, &content, sizeof content, 0);
  close(descriptor);
}

}  // namespace

bool passes_check(const Digest& subject, const struct stat& file, FunctionRef<bool()> check) {
  const std::optional<Digest> identity = identity_of(file);
  if (identity && has_receipt(subject, subject.with(*identity))) return true;
  if (!check()) return false;
  if (identity) write_receipt(subject, subject.with(*identity));
  return true;
}

}  // namespace ijen::image
