// Writing a pack: through a buffer to a temporary file, which gets its real name only when it is whole.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cache/pack_format.h"

namespace ijen::cache {

// What a pack belongs to.
struct Application {
  std::string folder;
  Id id;  // Its high half is the same for one main class or jar, whatever the class path.
  std::string description;
  Digest build;
  uint64_t folder_limit;  // In bytes.

  std::string path_with(std::string_view suffix) const;
};

// For one thread at a time. After one failure everything fails.
class PackWriter {
 public:
  explicit PackWriter(const Application& application);
  ~PackWriter();
  PackWriter(const PackWriter&) = delete;
  PackWriter& operator=(const PackWriter&) = delete;

  // The entry's offset.
  std::optional<uint32_t> append(std::span<const uint8_t> bytes);
  // Adds the index and the header. Of rows with one id, the last counts.
  bool finish(std::span<const Row> rows);
  // Replaces any file of that name in one step.
  bool publish(const std::string& path);

  size_t size() const { return written_ + buffer_.size(); }
  const std::string& temporary_path() const { return path_; }
  std::string_view problem() const { return problem_; }

 private:
  bool create_file();
  bool flush();
  bool write_at(size_t offset, std::span<const uint8_t> bytes);
  bool fail(std::string_view problem);

  const Application& application_;
  const int process_;
  std::string path_;  // Empty until the file is made.
  std::vector<uint8_t> buffer_;
  size_t written_ = 0;
  std::string_view problem_;
};

}  // namespace ijen::cache
