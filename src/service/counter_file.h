// The file /tmp/hsperfdata_USER/PID, by which jps and jstat find a VM and read its counters.
//
// Readers map it. The VM only writes to it, so a full or slow disk cannot fault or stall a thread that runs Java code.
#pragma once

#include <string>
#include <string_view>

namespace ijen::service {

class CounterFile {
 public:
  // Makes the user's folder if need be. False if there is none, or if anyone else could write in it.
  bool open_folder();
  // The file is removed at exit. False if it cannot be had; the VM then runs on unseen.
  bool create(std::string_view contents);
  void write_at(size_t offset, std::string_view bytes) const;
  // Those of processes that were killed.
  void remove_stale_files() const;

  bool is_open() const { return file_ >= 0; }

 private:
  std::string folder_path_;
  int folder_ = -1;
  int file_ = -1;
};

}  // namespace ijen::service
