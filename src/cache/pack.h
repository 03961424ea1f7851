// Reading a pack. It is copied and never mapped, so cutting the file short under a running VM only makes reads fail.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <string>
#include <vector>

#include "base/mutex.h"
#include "cache/pack_format.h"

namespace ijen::cache {

// For one thread at a time.
class Pack {
 public:
  // A pack in the Java home is as good as the libjvm.so beside it, whoever installed them.
  enum class Owner : uint8_t { UserOrRoot, Anyone };

  // Null if it cannot be used. Then `problem` says why, unless there is no such file.
  static std::unique_ptr<Pack> open(const std::string& path, const Digest& build, Owner owner,
                                    std::string_view& problem);
  ~Pack();
  Pack(const Pack&) = delete;
  Pack& operator=(const Pack&) = delete;

  const PackHeader& header() const { return header_; }
  size_t file_size() const { return status_.st_size; }
  // Puts it last in the line for eviction.
  void mark_as_used() const;

  // Rows last as long as the Pack.
  Row* find(const Id& id);
  std::vector<Row*> rows_in_order();
  // Fills row.size bytes. If they are wrong, it marks the row as damaged and returns false.
  bool read(Row& row, uint8_t* bytes);
  // The same without the mark. Unlike the rest, it is safe for several threads.
  bool read_entry(const Row& row, uint8_t* bytes);

 private:
  explicit Pack(int descriptor) : descriptor_(descriptor) {}

  std::string_view read_header(const Digest& build, Owner owner);
  IndexPage& page(size_t number);
  bool read_exactly(size_t offset, void* bytes, size_t size) const;
  bool read_ahead(size_t offset, uint8_t* bytes, size_t size);

  int descriptor_;
  struct stat status_ {};
  PackHeader header_{};
  Filter filter_;
  std::vector<std::unique_ptr<IndexPage>> pages_;

  Mutex<LockRank::Leaf> window_mutex_;  // For the rest. Nobody waits for it.
  std::unique_ptr<uint8_t[]> window_;
  size_t window_start_ = 0;
  size_t window_end_ = 0;
  size_t last_end_ = 0;  // Of the entry that was read last.
  size_t streak_ = 0;    // Bytes of the entries read since the last jump.
};

}  // namespace ijen::cache
