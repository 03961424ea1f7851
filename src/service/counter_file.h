// The file /tmp/hsperfdata_USER/PID, by which jps and jstat find a VM and read its counters.
//
// Readers map it. The VM only writes to it, so a full or slow disk cannot fault or stall a thread that runs Java code.
#pragma once

#include <string>
#include <string_view>

#include "base/kept_file.h"

namespace ijen::service {

class CounterFile {
 public:
  // Makes the user's folder if need be. False if there is none, or if anyone else could write in it.
  bool open_folder();
  // The file is removed at exit. False if it cannot be had; the VM then runs on unseen.
  bool create(std::string_view contents);
  // It opens the file again if native code has closed it.
  void write_at(size_t offset, std::string_view bytes);
  // Those of processes that were killed.
  void remove_stale_files() const;

  bool is_open() const { return is_created_; }

 private:
  std::string folder_path_;
  KeptFile folder_;
  KeptFile file_;
  bool is_created_ = false;
};

}  // namespace ijen::service
