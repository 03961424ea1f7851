// A large file that only its owner may read, written in blocks and perhaps compressed. It keeps its first error, and
// drops what comes after that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ijen::service {

class DumpFile {
 public:
  // A level of 0 does not compress.
  DumpFile(const std::string& path, bool overwrites, int gzip_level);
  ~DumpFile();
  DumpFile(const DumpFile&) = delete;
  DumpFile& operator=(const DumpFile&) = delete;

  void write(std::string_view bytes);
  void finish();

  bool has_failed() const { return !error_.empty(); }
  const std::string& error() const { return error_; }
  size_t size() const { return size_; }

 private:
  using Compress = size_t(char* in, size_t in_size, char* out, size_t out_size, char* scratch, size_t scratch_size,
                          int level, char* comment, const char** error);

  void prepare_gzip();
  void write_block();

  int descriptor_ = -1;
  int gzip_level_;
  Compress* compress_ = nullptr;
  std::string block_;
  std::vector<char> compressed_;
  std::vector<char> scratch_;
  size_t size_ = 0;
  std::string error_;
};

}  // namespace ijen::service
