#include "base/kept_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ijen {

KeptFile::KeptFile(int descriptor) {
  if (descriptor >= 0 && descriptor <= STDERR_FILENO && (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY) {
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(std::exchange(descriptor, moved));
  }
  if (descriptor < 0) return;
  struct stat status {};
  if (fstat(descriptor, &status) != 0) {
    close(descriptor);
    return;
  }
  descriptor_ = descriptor;
  device_ = status.st_dev;
  inode_ = status.st_ino;
}

KeptFile::~KeptFile() {
  if (is_open()) close(descriptor_);
}

KeptFile& KeptFile::operator=(KeptFile&& other) noexcept {
  // The program may have closed the old one, and the new one be the same file under the same number.
  if (descriptor_ != other.descriptor_ && is_open()) close(descriptor_);
  descriptor_ = std::exchange(other.descriptor_, -1);
  device_ = other.device_;
  inode_ = other.inode_;
  return *this;
}

bool KeptFile::is_file_of(int descriptor) const {
  struct stat status {};
  return descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_dev == device_ && status.st_ino == inode_;
}

}  // namespace ijen
