#include "cache/pack_writer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstdio>

#include "base/os.h"
#include "cache/folder.h"

namespace ijen::cache {
namespace {

constexpr size_t kBufferSize = 120 * KiB;  // Under the size from which malloc maps each block.
// The program needs the last of the disk more than we do.
constexpr size_t kSpareDisk = 16 * MiB;

template <class Part>
std::span<const uint8_t> bytes_of(const Part& part) {
  return {reinterpret_cast<const uint8_t*>(&part), sizeof part};
}

// Empty if a page overflows.
std::vector<IndexPage> make_index(std::span<const Row> rows, size_t page_count) {
  std::vector<IndexPage> pages(page_count);
  for (const Row& row : rows) {
    Row* place = pages[IndexPage::number_for(row.id, page_count)].place_for(row.id);
    if (place == nullptr) return {};
    *place = row;
    place->is_used = 0;
  }
  for (IndexPage& page : pages) page.checksum = checksum_of_part(page);
  return pages;
}

bool has_room_on_disk(int descriptor, size_t size) {
  struct statvfs disk {};
  return fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= size + kSpareDisk;
}

}  // namespace

std::string Application::path_with(std::string_view suffix) const {
  return fmt::format("{}/{:016x}{:016x}.{}", folder, id.high, id.low, suffix);
}

PackWriter::PackWriter(const Application& application)
    : application_(application), process_(getpid()), buffer_(sizeof(PackHeader)) {}

PackWriter::~PackWriter() {
  if (!path_.empty() && getpid() == process_) unlink(path_.c_str());
}

bool PackWriter::fail(std::string_view problem) {
  problem_ = problem;
  return false;
}

bool PackWriter::create_file() {
  if (!make_folder(application_.folder) || !examine_folder(application_.folder).exists) {
    return fail("the folder cannot be made");
  }
  // Containers that share the folder may have the same process numbers.
  std::string path = application_.path_with(fmt::format("{}-{:x}.tmp", process_, monotonic_nanos()));
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kPrivateMode);
  if (descriptor < 0) return fail("no file can be made in the folder");
  close(descriptor);
  path_ = std::move(path);
  return true;
}

// The file is opened for each write. A descriptor that we kept could be closed by the program and become its own.
bool PackWriter::write_at(size_t offset, std::span<const uint8_t> bytes) {
  if (!problem_.empty()) return false;
  if (getpid() != process_) return fail("the process has forked");
  // Going over it would raise SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size() > limit.rlim_cur) {
    return fail("the limit on the size of files is too low");
  }
  if (path_.empty() && !create_file()) return false;
  const int descriptor = open(path_.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0) return fail("the temporary file cannot be opened");
  const bool is_written = has_room_on_disk(descriptor, bytes.size()) &&
                          TEMP_FAILURE_RETRY(pwrite(descriptor, bytes.data(), bytes.size(),
                                                    static_cast<off_t>(offset))) == std::ssize(bytes);
  close(descriptor);
  return is_written || fail("the disk is full or failing");
}

bool PackWriter::flush() {
  if (!write_at(written_, buffer_)) return false;
  written_ += buffer_.size();
  buffer_.clear();
  return true;
}

std::optional<uint32_t> PackWriter::append(std::span<const uint8_t> bytes) {
  const size_t offset = size();
  if (offset + bytes.size() > kLargestPack) fail("the pack is too large");
  if (!problem_.empty()) return std::nullopt;
  while (buffer_.size() + bytes.size() > kBufferSize) {
    const size_t room = kBufferSize - buffer_.size();
    buffer_.insert(buffer_.end(), bytes.data(), bytes.data() + room);
    bytes = bytes.subspan(room);
    if (!flush()) return std::nullopt;
  }
  buffer_.reserve(kBufferSize);
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  return offset;
}

bool PackWriter::finish(std::span<const Row> rows) {
  constexpr size_t kUsualRows = IndexPage::kRows * 7 / 10;
  const size_t usual_pages = rows.size() / kUsualRows + 1;
  std::vector<IndexPage> index;
  for (size_t pages = usual_pages; index.empty(); pages += pages / 8 + 1) {
    if (pages > 4 * usual_pages) return fail("the keys are not spread evenly");
    index = make_index(rows, pages);
  }
  Filter filter(index.size());
  for (const Row& row : rows) filter.add(row.id);
  PackHeader header{.magic = PackHeader::kMagic,
                    .build = application_.build,
                    .index_offset = static_cast<uint32_t>(size()),
                    .page_count = static_cast<uint32_t>(index.size()),
                    .entry_count = rows.size(),
                    .filter_checksum = checksum_of(filter.bytes()),
                    .application = {},
                    .checksum = 0};
  application_.description.copy(header.application.data(), header.application.size() - 1);
  header.checksum = checksum_of_part(header);
  for (const IndexPage& page : index) append(bytes_of(page));
  append(filter.bytes());
  return flush() && write_at(0, bytes_of(header));
}

// There is no fsync: after a power cut the checksums find what is missing.
bool PackWriter::publish(const std::string& path) {
  if (!problem_.empty()) return false;
  // On ext4, renaming over a file waits for the new one's blocks, and an exchange does not.
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, path.c_str(), RENAME_EXCHANGE) == 0) {
    (void)remove(path_.c_str());
  } else if (rename(path_.c_str(), path.c_str()) != 0) {
    return fail("the pack cannot be renamed");
  }
  path_.clear();
  return true;
}

}  // namespace ijen::cache
