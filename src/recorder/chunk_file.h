// One file of a recording, which can be read alone:
//
//   a header of 68 bytes, which says how much of the rest is valid, and where the last two below are
//   events, and among them
//     checkpoints: pools of constants, each with the distance back to the one before
//     the metadata: Java code's description of all types
//
// What is appended counts only once the header has been brought up to date. So a reader may follow the file as it
// grows, and after a killed VM or a failed write it is whole as of that moment.
#pragma once

#include <string>

#include "base/kept_file.h"
#include "recorder/store.h"

namespace ijen::recorder {

struct Moment {
  int64_t wall_nanos = 0;  // Since 1970.
  int64_t ticks = 0;
};

struct Description {
  int64_t id = 0;  // It changes with the bytes.
  std::string bytes;
};

class ChunkFile {
 public:
  enum class Ending : uint8_t { MoreFollows, Finished, LastOfAll };

  ChunkFile(std::string path, Moment start);

  const std::string& path() const { return path_; }
  size_t size() const { return written_.size; }
  // After a failure of these two, all since the last publishing is gone, and the file may be written again.
  bool append(const Batch& batch);
  bool publish(const Description& description, Moment now, Ending ending);
  int last_error() const { return last_error_; }
  size_t take_loss() { return std::exchange(lost_, 0); }  // In bytes.

 private:
  static constexpr size_t kHeaderSize = 68;

  struct Extent {
    size_t size = kHeaderSize;
    size_t last_checkpoint = 0;
    size_t description = 0;
    int64_t description_id = 0;
  };

  std::string header(const Extent& extent, Moment now, Ending ending) const;
  std::string checkpoint(std::string_view pools, uint8_t purpose, int64_t ticks) const;
  bool write_at(size_t position, std::string_view bytes);
  bool write_next(std::string_view bytes);
  bool write_checkpoint(const std::string& event);
  bool write_description(const Description& description, int64_t ticks);
  bool write_copy_of_header(Moment now, Ending ending);
  bool write_header(Moment now, Ending ending);
  void go_back(size_t unwritten);

  const std::string path_;
  const Moment start_;
  KeptFile file_;
  Extent written_, published_;
  uint8_t generation_ = 1;
  int last_error_ = 0;
  size_t lost_ = 0;
};

}  // namespace ijen::recorder
