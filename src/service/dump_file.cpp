#include "service/dump_file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "base/bits.h"
#include "base/fatal.h"
#include "base/os.h"
#include "base/settings.h"

namespace ijen::service {
namespace {

// Each block is a gzip member of its own, and the first names the size, so that analyzers can seek in the file.
constexpr size_t kDumpBlockSize = MiB;

}  // namespace

DumpFile::DumpFile(const std::string& path, bool overwrites, int gzip_level) : gzip_level_(gzip_level) {
  if (gzip_level != 0) prepare_gzip();
  if (has_failed()) return;
  // Not blocking at first, or a pipe that nobody reads would hold all threads for ever.
  descriptor_ = open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | (overwrites ? O_TRUNC : O_EXCL),
                     S_IRUSR | S_IWUSR);
  if (descriptor_ < 0 || fcntl(descriptor_, F_SETFL, 0) != 0) error_ = strerrordesc_np(errno);
}

DumpFile::~DumpFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void DumpFile::prepare_gzip() {
  using Measure = const char*(size_t in_size, size_t * out_size, size_t * scratch_size, int level);
  void* library = dlopen((settings.java_home + "/lib/libzip.so").c_str(), RTLD_LAZY);
  auto* measure = reinterpret_cast<Measure*>(library != nullptr ? dlsym(library, "ZIP_GZip_InitParams") : nullptr);
  compress_ = reinterpret_cast<Compress*>(library != nullptr ? dlsym(library, "ZIP_GZip_Fully") : nullptr);
  size_t out_size = 0, scratch_size = 0;
  const char* problem = measure != nullptr && compress_ != nullptr
                            ? measure(kDumpBlockSize, &out_size, &scratch_size, gzip_level_)
                            : "the JDK's libzip cannot write gzip";
  if (problem != nullptr) error_ = problem;
  compressed_.resize(out_size + KiB);  // With room for the comment.
  scratch_.resize(scratch_size);
}

void DumpFile::write(std::string_view bytes) {
  while (!bytes.empty() && !has_failed()) {
    const std::string_view part = bytes.substr(0, kDumpBlockSize - block_.size());
    block_ += part;
    bytes.remove_prefix(part.size());
    if (block_.size() == kDumpBlockSize) write_block();
  }
}

void DumpFile::write_block() {
  std::string_view bytes = block_;
  if (compress_ != nullptr) {
    std::string comment = fmt::format("HPROF BLOCKSIZE={}", kDumpBlockSize);
    const char* problem = nullptr;
    bytes = {compressed_.data(),
             compress_(block_.data(), block_.size(), compressed_.data(), compressed_.size(), scratch_.data(),
                       scratch_.size(), gzip_level_, size_ == 0 ? comment.data() : nullptr, &problem)};
    if (problem != nullptr) error_ = problem;
  }
  if (!has_failed() && !write_fully(descriptor_, bytes)) error_ = strerrordesc_np(errno);
  size_ += bytes.size();
  block_.clear();
}

void DumpFile::finish() {
  if (!has_failed() && !block_.empty()) write_block();
  // A network's file system may report a full disk only here.
  if (close(std::exchange(descriptor_, -1)) != 0 && !has_failed()) error_ = strerrordesc_np(errno);
}

}  // namespace ijen::service
