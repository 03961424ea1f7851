// A descriptor that the VM keeps while the program runs.
//
// Native code may close descriptors that are not its own, as a daemon does when it starts, and the program's next file
// then gets the same number. So each use first checks that the number still stands for the same file.
#pragma once

#include <sys/types.h>

#include <utility>

namespace ijen {

class KeptFile {
 public:
  constexpr KeptFile() = default;
  // Takes over the descriptor, or -1 with errno left alone. It moves a writable one that has the number of a standard
  // stream: the process was started without that stream, and System.out would write to this file.
  explicit KeptFile(int descriptor);
  ~KeptFile();
  KeptFile(KeptFile&& other) noexcept { *this = std::move(other); }
  KeptFile& operator=(KeptFile&& other) noexcept;

  // -1, on which every call fails, if there is none or the program has closed it. Safe in a signal handler.
  int descriptor() const { return is_file_of(descriptor_) ? descriptor_ : -1; }
  bool is_file_of(int descriptor) const;
  bool is_open() const { return descriptor() >= 0; }

 private:
  int descriptor_ = -1;
  dev_t device_ = 0;
  ino_t inode_ = 0;
};

}  // namespace ijen
